// Its private names are those of the other file.
#include <scale.cuh>
static __constant__ int offset = 1000;
static __global__ void apply(int* data) { data[threadIdx.x] = shifted(-data[threadIdx.x], offset); }
void scale(int* data, int n) { apply<<<1, n>>>(data); }
