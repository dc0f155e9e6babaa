#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(countInGlobal, unsigned char*, unsigned*, int);
CUDALAB_KERNEL(countInShared, unsigned char*, unsigned*, int);
CUDALAB_FUNCTION(launchHistogram, unsigned char*, unsigned*, int);
