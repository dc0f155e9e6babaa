#define BUG 1  // global-race: a maximum is compared and then stored, in two steps
__device__ int best;
__global__ void largest() {
    int mine = blockIdx.x * blockDim.x + threadIdx.x;
    if (!BUG)
        atomicMax(&best, mine);
    else if (mine > best)  // HERE
        best = mine;       // HERE
}
int main() {
    largest<<<4, 64>>>();
    cudaDeviceSynchronize();
}
