// Pointers that stray outside an array without being used there, and arrays carved out of one allocation.
#include "testbed.cuh"
__global__ void oneBased(const int* in, int* out, int n) {
    int i = globalIndex() + 1;
    if (i <= n) out[i] = in[n + 1 - i];
}
__global__ void backwards(const int* end, int* out, int n) { out[threadIdx.x] = end[-1 - int(threadIdx.x) % n]; }
__global__ void byDistance(int* a, ptrdiff_t toOther, bool useOther) { a[threadIdx.x + (useOther ? toOther : 0)] += 1; }
__device__ __noinline__ int pick(const int* from, int i) { return from[i]; }
__global__ void anySpace(const int* global, int* out) {
    extern __shared__ double carved[];
    __shared__ int a[32], b[32];
    int t = threadIdx.x, local[3] = {t, 2 * t, 3 * t}, *second = reinterpret_cast<int*>(carved + 32);
    int *from = a, *to = b;
    carved[t] = second[t] = a[t] = t * t;
    for (int round = 0; round < 5; ++round) {
        __syncthreads();
        to[t] = from[(t + 1) % 32] + 1;
        int* was = from;
        from = to, to = was;
    }
    __syncthreads();
    const int* sources[] = {global, from, local, second};
    out[t] = pick(sources[t % 4], t % 3) + int(carved[31 - t]) + __isShared(sources[t % 4]);
}
int main() {
    Array<int> in(randomNumbers(100, 1000)), out(100), both(zeros(200));
    oneBased<<<1, 128>>>(in - 1, out - 1, 100);
    out.show("one-based");
    backwards<<<1, 100>>>(in + 100, out, 100);
    out.show("backwards");
    byDistance<<<1, 100>>>(both, 100, true);
    both.show("carved");
    anySpace<<<1, 32, 32 * 12>>>(in, out);
    out.show("any space");
}
