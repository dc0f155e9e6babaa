#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(countDigits, unsigned*, unsigned*, int, int);
CUDALAB_KERNEL(scatterKeys, unsigned*, unsigned*, unsigned*, int, int);
CUDALAB_FUNCTION(launchSort, unsigned*, unsigned*, int, unsigned*, unsigned*);
