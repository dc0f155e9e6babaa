#define BUG 1  // global-race: a kernel in one stream reads what a kernel in another writes
__global__ void produce(int* data) {
    data[threadIdx.x] = threadIdx.x;  // HERE
}
__global__ void consume(const int* data, int* out) {
    out[threadIdx.x] = data[threadIdx.x];  // HERE
}
int main() {
    int *data, *out;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    cudaMalloc(&out, 64 * sizeof(int));
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    produce<<<1, 64, 0, first>>>(data);                      // HERE
    consume<<<1, 64, 0, BUG ? second : first>>>(data, out);  // HERE
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaDeviceSynchronize();
    cudaFree(data);
    cudaFree(out);
}
