#define BUG 1  // global-race: a __constant__ is rewritten while another stream's kernel reads it
__constant__ int factor;
__global__ void scale(int* out) {
    out[threadIdx.x] = factor * threadIdx.x;  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    int next = 3;
    scale<<<1, 64, 0, first>>>(out);                                                                       // HERE
    cudaMemcpyToSymbolAsync(factor, &next, sizeof next, 0, cudaMemcpyHostToDevice, BUG ? second : first);  // HERE
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaDeviceSynchronize();
    cudaFree(out);
}
