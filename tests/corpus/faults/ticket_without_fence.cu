#define BUG 1  // global-race: the last block is found by an atomic, and no fence publishes the parts
__device__ unsigned tickets;
__global__ void sum(int* parts, int* total) {
    parts[blockIdx.x] = blockIdx.x + 1;  // HERE
    if (!BUG) __threadfence();
    if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;
    if (!BUG) __threadfence();
    for (int b = 0; b < gridDim.x; ++b) *total += parts[b];  // HERE
}
int main() {
    int *parts, *total;
    cudaMalloc(&parts, 16 * sizeof(int));
    cudaMemset(parts, 0, 16 * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    sum<<<16, 1>>>(parts, total);
    cudaDeviceSynchronize();
    cudaFree(parts);
    cudaFree(total);
}
