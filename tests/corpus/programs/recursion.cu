// Recursion of uneven depth, mutual recursion, and frames whose arrays are passed down by address.
#include "testbed.cuh"
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int odd(int n);
__device__ __noinline__ int even(int n) { return n == 0 ? 1 : 2 * odd(n - 1); }
__device__ __noinline__ int odd(int n) { return n == 0 ? 0 : 1 + even(n - 1); }
__device__ __noinline__ int descend(const int* above, int depth) {
    int mine[4];
    for (int i = 0; i < 4; ++i) mine[i] = above[(i + depth) % 4] + i;
    return depth == 0 ? mine[0] : descend(mine, depth - 1) + mine[depth % 4];
}
__global__ void recurse(int* out) {
    int t = threadIdx.x, start[4] = {t, 1, 2, 3};
    out[t] = fibonacci(t % 12) + even(t % 9) + descend(start, t % 6);
}
int main() {
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    Array<int> out(70);
    recurse<<<1, 70>>>(out);
    out.show("recursion");
}
