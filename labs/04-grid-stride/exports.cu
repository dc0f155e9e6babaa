#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(fillWithIndex, unsigned*, unsigned, int);
CUDALAB_KERNEL(multiply, unsigned*, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(allocateManaged, int);
CUDALAB_FUNCTION(multiplyManaged, unsigned*, unsigned*, unsigned*, int, int, int);
