#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(transposeNaive, float*, float*, int, int);
CUDALAB_KERNEL(transposeTiled, float*, float*, int, int);
CUDALAB_FUNCTION(launchTranspose, float*, float*, int, int);
