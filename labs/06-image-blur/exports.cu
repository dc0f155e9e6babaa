#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(greyscale, unsigned char*, unsigned char*, int, int);
CUDALAB_FUNCTION(launchGreyscale, unsigned char*, unsigned char*, int, int);
CUDALAB_KERNEL(blur, unsigned char*, unsigned char*, int, int, int);
CUDALAB_FUNCTION(launchBlur, unsigned char*, unsigned char*, int, int, int);
