#define BUG 1  // global-race: the upload and the kernel that needs it are in different streams
__global__ void twice(const int* in, int* out) {
    out[threadIdx.x] = 2 * in[threadIdx.x];  // HERE
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 64 * sizeof(int));
    cudaMemset(in, 0, 64 * sizeof(int));
    cudaMalloc(&out, 64 * sizeof(int));
    int* pinned;
    cudaMallocHost(&pinned, 64 * sizeof(int));
    for (int i = 0; i < 64; ++i) pinned[i] = i;
    cudaStream_t copies, kernels;
    cudaStreamCreate(&copies);
    cudaStreamCreate(&kernels);
    cudaMemcpyAsync(in, pinned, 64 * sizeof(int), cudaMemcpyHostToDevice, copies);  // HERE
    if (!BUG) cudaStreamSynchronize(copies);
    twice<<<1, 64, 0, kernels>>>(in, out);  // HERE
    cudaDeviceSynchronize();
    cudaStreamDestroy(copies);
    cudaStreamDestroy(kernels);
    cudaFreeHost(pinned);
    cudaFree(in);
    cudaFree(out);
}
