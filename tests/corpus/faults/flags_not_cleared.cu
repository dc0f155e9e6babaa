#define BUG 1  // uninitialized-read: bits are or-ed into words that nobody zeroed
__global__ void mark(unsigned* words) {
    words[threadIdx.x] |= 1u << threadIdx.x;  // HERE
}
int main() {
    unsigned* words;
    cudaMalloc(&words, 32 * sizeof(unsigned));
    if (!BUG) cudaMemset(words, 0, 32 * sizeof(unsigned));
    mark<<<1, 32>>>(words);
    cudaDeviceSynchronize();
    cudaFree(words);
}
