#define BUG 1  // uninitialized-read: the input is never copied, and decides a branch
__global__ void positives(const int* in, int* count) {
    if (in[threadIdx.x] > 0)  // HERE
        atomicAdd(count, 1);
}
int main() {
    int *in, *count;
    cudaMalloc(&in, 64 * sizeof(int));
    cudaMalloc(&count, sizeof(int));
    cudaMemset(count, 0, sizeof(int));
    int host[64] = {1, 2, 3};
    if (!BUG) cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    positives<<<1, 64>>>(in, count);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(count);
}
