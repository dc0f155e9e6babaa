// The host may read what pending work only reads, and may use memory that it does not touch.
#include "testbed.cuh"
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
int main() {
    int *in, *out, *other;
    cudaMallocHost(&in, 256 * sizeof(int));
    cudaMallocHost(&out, 512 * sizeof(int));
    cudaMallocManaged(&other, 256 * sizeof(int));
    for (int i = 0; i < 256; ++i) in[i] = i;
    Array<int> a(256), b(256);
    cudaMemcpyAsync(a, in, 256 * sizeof(int), cudaMemcpyHostToDevice);
    twice<<<1, 256>>>(a, b);
    cudaMemcpyAsync(out, b, 256 * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < 256; ++i) out[256 + i] = other[i] = 2 * in[i];
    cudaStreamSynchronize(0);
    int equal = 0;
    for (int i = 0; i < 256; ++i) equal += out[i] == out[256 + i] && out[i] == other[i];
    std::printf("%d equal\n", equal);
    // Pageable memory is staged before the call returns, so it may be reused at once.
    std::vector<int> pageable(256, 7);
    cudaMemcpyAsync(a, pageable.data(), 256 * sizeof(int), cudaMemcpyHostToDevice);
    pageable.assign(256, 9);
    twice<<<1, 256>>>(a, b);
    b.show("pageable");
    cudaFreeHost(in);
    cudaFreeHost(out);
    cudaFree(other);
}
