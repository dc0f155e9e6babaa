#include <cuda_fp16.h>

#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(softmaxTotals, float*, float*, float*, int, int);
CUDALAB_KERNEL(attend, __half*, __half*, __half*, __half*, int, int);
CUDALAB_FUNCTION(launchAttention, __half*, __half*, __half*, __half*, int, int, int);
