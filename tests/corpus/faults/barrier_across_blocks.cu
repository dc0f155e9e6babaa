#define BUG 1  // global-race: __syncthreads does not wait for other blocks
__global__ void twoPhases(int* parts, int* total, bool first, bool second) {
    if (first && threadIdx.x == 0) parts[blockIdx.x] = blockIdx.x + 1;  // HERE
    __syncthreads();
    if (second && blockIdx.x == 7 && threadIdx.x < 8) atomicAdd(total, parts[threadIdx.x]);  // HERE
}
int main() {
    int *parts, *total;
    cudaMalloc(&parts, 8 * sizeof(int));
    cudaMemset(parts, 0, 8 * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    twoPhases<<<8, 32>>>(parts, total, true, BUG);
    twoPhases<<<8, 32>>>(parts, total, false, !BUG);
    cudaDeviceSynchronize();
    cudaFree(parts);
    cudaFree(total);
}
