#define BUG 1  // global-race: cudaMemcpy does not wait for a non-blocking stream
__global__ void fill(int* out) {
    out[threadIdx.x] = 7;  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    cudaMemset(out, 0, 64 * sizeof(int));
    cudaDeviceSynchronize();
    int host[64];
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, BUG ? cudaStreamNonBlocking : cudaStreamDefault);
    fill<<<1, 64, 0, stream>>>(out);                             // HERE
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);  // HERE
    cudaStreamDestroy(stream);
    cudaDeviceSynchronize();
    cudaFree(out);
}
