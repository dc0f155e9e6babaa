#define BUG 1  // out-of-bounds: one __device__ array runs into the next
// says: counts[32]
__device__ int counts[32], limits[32];
__global__ void reset() {
    counts[threadIdx.x + BUG] = 0;  // HERE
    limits[threadIdx.x] = 9;
}
int main() {
    reset<<<1, 32>>>();
    cudaDeviceSynchronize();
}
