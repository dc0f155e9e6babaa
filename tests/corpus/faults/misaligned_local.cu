#define BUG 1  // misaligned: an int is read from the middle of a per-thread array of bytes
__global__ void unpack(int* out, int at) {
    alignas(4) char bytes[32];
    for (int i = 0; i < 32; ++i) bytes[i] = i + threadIdx.x;
    out[threadIdx.x] = *reinterpret_cast<int*>(bytes + at);  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    unpack<<<1, 32>>>(out, BUG ? 6 : 8);
    cudaDeviceSynchronize();
    cudaFree(out);
}
