#include <cuda_fp16.h>

#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(gemmFragments, __half*, __half*, float*, int, int, int);
CUDALAB_KERNEL(gemmTiled, __half*, __half*, float*, int, int, int);
CUDALAB_FUNCTION(launchGemm, __half*, __half*, float*, int, int, int);
