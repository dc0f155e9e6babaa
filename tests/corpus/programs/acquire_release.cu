// Messages passed with libcu++'s atomics, between blocks and between warps, and a ticket lock made of them.
#include <cuda/atomic>
#include "testbed.cuh"
using DeviceInt = cuda::atomic_ref<int, cuda::thread_scope_device>;
__global__ void relay(int* values, int* turn) {
    if (threadIdx.x != 0) return;
    int b = blockIdx.x;
    while (DeviceInt(*turn).load(cuda::memory_order_acquire) != b) {
    }
    values[b] = b == 0 ? 1 : 3 * values[b - 1] + b;
    DeviceInt(*turn).store(b + 1, cuda::memory_order_release);
}
__global__ void betweenWarps(int* out) {
    __shared__ int message, ready;
    cuda::atomic_ref<int, cuda::thread_scope_block> flag(ready);
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 63) {
        message = 77;
        flag.store(1, cuda::memory_order_release);
    } else if (threadIdx.x < 32) {
        while (flag.load(cuda::memory_order_acquire) == 0) {
        }
        out[threadIdx.x] = message + threadIdx.x;
    }
}
__global__ void tickets(int* state) {
    if (threadIdx.x % 32 != 0) return;
    int ticket = DeviceInt(state[0]).fetch_add(1, cuda::memory_order_relaxed);
    while (DeviceInt(state[1]).load() != ticket) {
    }
    state[2] += globalIndex();
    DeviceInt(state[1]).fetch_add(1, cuda::memory_order_acq_rel);
}
int main() {
    Array<int> values(8), turn(zeros(1)), out(32), state(zeros(3));
    relay<<<8, 32>>>(values, turn);
    values.show("relay");
    betweenWarps<<<1, 64>>>(out);
    out.show("between warps");
    tickets<<<4, 96>>>(state);
    state.show("tickets");
}
