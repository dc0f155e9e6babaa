#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(foldRows, Verb, double*, int, int, double*);
CUDALAB_KERNEL(mapValues, Verb, double*, int, double*);
