// Moving bytes that were never written is fine, as long as nothing depends on them.
#include "testbed.cuh"
__global__ void writeEvens(int* out) { out[2 * threadIdx.x] = threadIdx.x; }
__global__ void copy(const int4* in, int4* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void useEvens(const int* in, int* out) {
    __shared__ int tile[128];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    int value = tile[127 - t];
    int neighbour = __shfl_xor_sync(~0u, value, 1);
    out[t] = 3 * (t % 2 ? value : neighbour);
}
__global__ void sumOfSome(int* out, int count) {
    __shared__ int parts[32];
    int t = threadIdx.x;
    if (t < count) parts[t] = t + 1;
    __syncwarp();
    int value = parts[t];
    for (int k = 1; k < 32; k *= 2) {
        int other = __shfl_down_sync(~0u, value, k);
        if (t + k < count) value += other;
    }
    if (t == 0) *out = value;
}
int main() {
    Array<int> a(128), b(128), c(128), out(128), total(1);
    writeEvens<<<1, 64>>>(a);
    cudaMemcpy(b, a, 128 * sizeof(int), cudaMemcpyDeviceToDevice);
    copy<<<1, 32>>>(reinterpret_cast<int4*>(b.data), reinterpret_cast<int4*>(c.data));
    std::printf("%d\n", c.read()[126]);
    useEvens<<<1, 128>>>(c, out);
    out.show("evens");
    sumOfSome<<<1, 32>>>(total, 11);
    total.show("sum");
}
