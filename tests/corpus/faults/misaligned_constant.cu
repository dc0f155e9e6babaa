#define BUG 1  // misaligned: an int is read from the middle of a __constant__ string
__constant__ __align__(4) char key[16] = "0123456789abcde";
__global__ void unpack(int* out, int at) {
    out[threadIdx.x] = *reinterpret_cast<const int*>(key + at);  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    unpack<<<1, 32>>>(out, BUG ? 2 : 4);
    cudaDeviceSynchronize();
    cudaFree(out);
}
