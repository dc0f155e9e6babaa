#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(subtract, float*, float*, float*, float*, int);
CUDALAB_FUNCTION(allocateManaged, int);
CUDALAB_FUNCTION(freeManaged, float*);
CUDALAB_FUNCTION(compute, float*, float*, float*, float*, int);

// So that freeManaged is judged without allocateManaged.
float* cudalabNewManagedArray(int n) {
    float* array = nullptr;
    cudaMallocManaged(&array, n * sizeof(float));
    return array;
}
CUDALAB_FUNCTION(cudalabNewManagedArray, int);
