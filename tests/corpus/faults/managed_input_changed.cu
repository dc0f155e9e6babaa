#define BUG 1  // missing-sync: the host changes a managed input that the kernel may not have read yet
__global__ void twice(const int* in, int* out) { *out = 2 * *in; }
int main() {
    int* out;
    cudaMalloc(&out, 2 * sizeof(int));
    int* in;
    cudaMallocManaged(&in, sizeof(int));
    for (int round = 0; round < 2; ++round) {
        *in = round + 1;  // HERE
        twice<<<1, 1>>>(in, out + round);
        if (!BUG) cudaDeviceSynchronize();
    }
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
