#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(pullLevel, int*, int*, int*, int*, int, int);
CUDALAB_KERNEL(pushLevel, int*, int*, int*, int*, int, int*, int*, int);
CUDALAB_FUNCTION(search, int*, int*, int*, int, int);
