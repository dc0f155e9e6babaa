#define BUG 1  // global-race: a flag that is stored and loaded relaxed does not publish the message
#include <cuda/atomic>
__global__ void pass(int* message, int* flag, int* out) {
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
    if (blockIdx.x == 0) {
        *message = 42;  // HERE
        ready.store(1, BUG ? cuda::memory_order_relaxed : cuda::memory_order_release);
    } else {
        while (ready.load(BUG ? cuda::memory_order_relaxed : cuda::memory_order_acquire) == 0) {
        }
        *out = *message;  // HERE
    }
}
int main() {
    int *message, *flag, *out;
    cudaMalloc(&message, sizeof(int));
    cudaMemset(message, 0, sizeof(int));
    cudaMalloc(&flag, sizeof(int));
    cudaMemset(flag, 0, sizeof(int));
    cudaMalloc(&out, sizeof(int));
    pass<<<2, 1>>>(message, flag, out);
    cudaDeviceSynchronize();
    cudaFree(message);
    cudaFree(flag);
    cudaFree(out);
}
