#define BUG 1  // out-of-bounds: a signed byte above 127 gives an atomic a negative index
// says: bins[-56]
__global__ void count(const signed char* text, int* bins) {
    int bin = BUG ? text[threadIdx.x] : static_cast<unsigned char>(text[threadIdx.x]);
    atomicAdd(&bins[bin], 1);  // HERE
}
int main() {
    signed char* text;
    int* bins;
    cudaMalloc(&text, 64 * sizeof(signed char));
    cudaMemset(text, 0, 64 * sizeof(signed char));
    cudaMalloc(&bins, 256 * sizeof(int));
    cudaMemset(bins, 0, 256 * sizeof(int));
    cudaMemset(text + 40, 200, 1);
    count<<<1, 64>>>(text, bins);
    cudaDeviceSynchronize();
    cudaFree(text);
    cudaFree(bins);
}
