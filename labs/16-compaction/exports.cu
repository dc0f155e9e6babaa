#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(keepInAnyOrder, int*, int*, unsigned*, int, int);
CUDALAB_KERNEL(countKept, int*, unsigned*, int, int);
CUDALAB_KERNEL(scatterKept, int*, unsigned*, int*, int, int);
CUDALAB_FUNCTION(launchCompact, int*, int*, unsigned*, int, int, unsigned*);
