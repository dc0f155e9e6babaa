#define BUG 1  // global-race: the slot is read from the counter, not taken from the atomic's result
__global__ void append(int* count, int* slots) {
    int slot = atomicAdd(count, 1);                                  // HERE
    slots[blockIdx.x * 32 + threadIdx.x] = BUG ? *count - 1 : slot;  // HERE
}
int main() {
    int *count, *slots;
    cudaMalloc(&count, sizeof(int));
    cudaMemset(count, 0, sizeof(int));
    cudaMalloc(&slots, 128 * sizeof(int));
    append<<<4, 32>>>(count, slots);
    cudaDeviceSynchronize();
    cudaFree(count);
    cudaFree(slots);
}
