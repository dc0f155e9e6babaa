#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

// The grader's own arrays may not be freed, so `release` is given these.
void* cudalabAllocate(int bytes) {
    void* array = nullptr;
    cudaMalloc(&array, bytes);
    return array;
}

void cudalabClearError() { cudaGetLastError(); }

CUDALAB_FUNCTION(cudalabAllocate, int);
CUDALAB_FUNCTION(cudalabClearError);
CUDALAB_FUNCTION(allocate, float**, float**, int);
CUDALAB_FUNCTION(upload, float*, float*, float*, float*, int);
CUDALAB_FUNCTION(compute, float, float*, float*, int);
CUDALAB_FUNCTION(download, float*, float*, int);
CUDALAB_FUNCTION(release, float*, float*);
CUDALAB_FUNCTION(saxpyOnDevice, float, float*, float*, int);
