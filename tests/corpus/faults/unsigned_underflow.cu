#define BUG 1  // out-of-bounds: threadIdx.x - 1 is unsigned, so it wraps and passes the guard
// says: unsigned index
__global__ void shift(const int* in, int* out) {
    auto left = threadIdx.x - 1;
    if (BUG ? left + 1 < 64 : left < 64) out[threadIdx.x] = in[left];  // HERE
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 64 * sizeof(int));
    cudaMemset(in, 0, 64 * sizeof(int));
    cudaMalloc(&out, 64 * sizeof(int));
    shift<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
