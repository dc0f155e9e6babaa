// Warp functions with masks that are right: a ballot's, a last warp's, halves that diverge, and lanes that have exited.
#include "testbed.cuh"
__global__ void guarded(int* out, int n) {
    int t = threadIdx.x;
    unsigned mask = __ballot_sync(~0u, t < n);
    if (t >= n) return;
    int value = t;
    for (int k = 16; k > 0; k /= 2) {
        int other = __shfl_down_sync(mask, value, k);
        if (t % 32 + k < __popc(mask)) value += other;
    }
    out[t] = value;
}
__global__ void afterExit(int* out, int n) {
    if (threadIdx.x >= n) return;
    __syncwarp();
    out[threadIdx.x] = __shfl_sync(~0u, threadIdx.x, 0) + __popc(__ballot_sync(~0u, threadIdx.x % 2));
}
__global__ void halves(int* out) {
    int t = threadIdx.x, value;
    if (t < 16)
        value = __shfl_xor_sync(0x0000ffff, t * t, 5);
    else
        value = __any_sync(0xffff0000, t == 20) + __all_sync(0xffff0000, t > 16) + __reduce_max_sync(0xffff0000, t);
    out[t] = value + __match_any_sync(~0u, t % 5);
}
// The lanes meet although they stand at two different instructions.
__global__ void acrossBranches(int* out) {
    __shared__ int s[32];
    int t = threadIdx.x;
    if (t % 2) {
        s[t] = t * t;
        __syncwarp();
        out[t] = s[t - 1];
    } else {
        s[t] = -t;
        __syncwarp();
        out[t] = 100 + s[t + 1] / 3;
    }
}
int main() {
    Array<int> out(45), warp(32);
    guarded<<<1, 64>>>(out, 45);
    out.show("guarded");
    afterExit<<<1, 64>>>(out, 45);
    out.show("after exit");
    afterExit<<<1, 45>>>(out, 45);
    out.show("short warp");
    halves<<<1, 32>>>(warp);
    warp.show("halves");
    acrossBranches<<<1, 32>>>(warp);
    warp.show("across branches");
}
