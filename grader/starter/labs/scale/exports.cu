#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(scale, float*, float, int);
CUDALAB_FUNCTION(launchScale, float*, float, int);
