__device__ int calls = 1000;
__device__ int cube(int value) {
    atomicAdd(&calls, 1);
    return value * value * value;
}
