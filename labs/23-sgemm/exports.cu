#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(sgemmPatches, float*, float*, float*, int, int, int);
CUDALAB_FUNCTION(launchSgemm, float*, float*, float*, int, int, int);
CUDALAB_FUNCTION(residentBlocks, int, int, int);
