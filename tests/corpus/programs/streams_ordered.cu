// Streams that share data, ordered by events, by the default stream and by the host; and some that need no order.
#include "testbed.cuh"
__global__ void add(const int* in, int* out, int amount) { out[threadIdx.x] = in[threadIdx.x] + amount; }
__global__ void combine(const int* a, const int* b, int* out) { out[threadIdx.x] = a[threadIdx.x] * b[threadIdx.x]; }
__global__ void everyOther(int* out, int first) { out[2 * threadIdx.x + first] = first + threadIdx.x; }
int main() {
    Array<int> in(randomNumbers(64, 100)), a(64), b(64), out(64);
    cudaStream_t left, right;
    cudaEvent_t start, done, stop;
    cudaStreamCreate(&left), cudaStreamCreate(&right);
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    cudaEventRecord(start);
    add<<<1, 64, 0, left>>>(in, a, 1);
    add<<<1, 64, 0, right>>>(in, b, 2);
    cudaEventRecord(done, right);
    cudaStreamWaitEvent(left, done);
    combine<<<1, 64, 0, left>>>(a, b, out);
    add<<<1, 64>>>(out, a, 3);
    add<<<1, 64, 0, right>>>(a, b, 4);
    cudaStreamSynchronize(right);
    add<<<1, 64, 0, left>>>(b, out, 5);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    std::printf("time passed: %d\n", ms > 0);
    out.show("chain");
    everyOther<<<1, 32, 0, left>>>(out, 0);
    everyOther<<<1, 32, 0, right>>>(out, 1);
    out.show("interleaved");
    add<<<1, 64, 0, cudaStreamPerThread>>>(out, out, 6);
    cudaStreamSynchronize(cudaStreamPerThread);
    out.show("per thread");
    cudaEventDestroy(start), cudaEventDestroy(done), cudaEventDestroy(stop);
    cudaStreamDestroy(left), cudaStreamDestroy(right);
}
