#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(vecAdd, unsigned*, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(launchVecAdd, unsigned*, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(timeVecAdd, unsigned*, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(validate, unsigned*, unsigned*, unsigned*, int);
CUDALAB_FUNCTION(report, bool, float, float);

// Lets the timing be judged beside a launchVecAdd that hangs, crashes or launches nothing.
__global__ void cudalabNothing() {}
extern "C" void cudalabOneLaunch() { cudalabNothing<<<1, 1>>>(); }
