#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(sumOneBlock, float*, float*, int);
CUDALAB_KERNEL(sumManyBlocks, float*, float*, int);
CUDALAB_KERNEL(sumWithShuffles, float*, float*, int);
CUDALAB_FUNCTION(launchSum, float*, float*, int);
