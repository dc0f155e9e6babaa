#define BUG 1  // global-race: a lock's atomics do not order the plain accesses between them
__device__ int mutex;
__global__ void add(int* total) {
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    if (!BUG) __threadfence();
    *total += 1;  // HERE
    if (!BUG) __threadfence();
    atomicExch(&mutex, 0);
}
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    add<<<8, 1>>>(total);
    cudaDeviceSynchronize();
    cudaFree(total);
}
