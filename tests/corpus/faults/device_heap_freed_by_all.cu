#define BUG 1  // bad-free: every thread frees the block's one buffer
__global__ void share() {
    __shared__ void* buffer;
    if (threadIdx.x == 0) buffer = malloc(64);
    __syncthreads();
    if (BUG || threadIdx.x == 0) free(buffer);  // HERE
}
int main() {
    share<<<1, 32>>>();
    cudaDeviceSynchronize();
}
