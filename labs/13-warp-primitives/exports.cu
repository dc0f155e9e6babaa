#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(packAbove, float*, unsigned*, int, float);
CUDALAB_KERNEL(differences, float*, float*, int);
CUDALAB_KERNEL(subtractRowMax, float*, float*, int, int);
CUDALAB_KERNEL(takeTickets, int*, int*, int*, int);
