#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(scanOneBlock, unsigned*, unsigned*, int);
CUDALAB_KERNEL(scanTiles, unsigned*, unsigned*, unsigned*, int);
CUDALAB_KERNEL(addEarlierTiles, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(launchScan, unsigned*, unsigned*, int, unsigned*);
