#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(matmulNaive, float*, float*, float*, int, int, int);
CUDALAB_KERNEL(matmulTiled, float*, float*, float*, int, int, int);
CUDALAB_FUNCTION(launchMatmul, float*, float*, float*, int, int, int);
