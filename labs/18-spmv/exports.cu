#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(spmvByThreads, int*, int*, float*, float*, float*, int);
CUDALAB_KERNEL(spmvByWarps, int*, int*, float*, float*, float*, int);
CUDALAB_FUNCTION(launchSpmv, int*, int*, float*, float*, float*, int, int);
