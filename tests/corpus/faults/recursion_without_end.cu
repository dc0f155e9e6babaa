#define BUG 1  // out-of-bounds: a recursion misses its base case, and runs out of stack
// says: recursion
__device__ __noinline__ int depth(int n, int* out) {  // HERE
    if (n == 0) return 0;
    return out[0] = 1 + depth(n - 2, out);  // HERE
}
__global__ void start(int* out, int n) { depth(n, out); }
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    start<<<1, 1>>>(out, BUG ? 7 : 8);
    cudaDeviceSynchronize();
    cudaFree(out);
}
