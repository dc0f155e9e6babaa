// Many threads store one value to a flag, in shared and in global memory: not a race.
#include "testbed.cuh"
__global__ void find(const int* in, int wanted, int* anywhere, int* perBlock) {
    __shared__ bool here;
    here = false;
    __syncthreads();
    if (in[globalIndex()] == wanted) here = true, *anywhere = 1;
    __syncthreads();
    perBlock[blockIdx.x] = here;
}
int main() {
    Array<int> in(randomNumbers(2048, 100)), anywhere(zeros(1)), perBlock(16);
    find<<<16, 128>>>(in, 42, anywhere, perBlock);
    anywhere.show("anywhere");
    perBlock.show("per block");
}
