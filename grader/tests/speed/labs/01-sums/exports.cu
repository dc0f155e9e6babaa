#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_FUNCTION(launchSums, float*, float*, int, int);
