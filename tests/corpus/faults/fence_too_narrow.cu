#define BUG 1  // global-race: a block's fence does not publish a message to another block
__global__ void pass(int* message, int* flag, int* out) {
    if (blockIdx.x == 0) {
        *message = 42;  // HERE
        BUG ? __threadfence_block() : __threadfence();
        atomicExch(flag, 1);
    } else {
        while (atomicAdd(flag, 0) == 0) {
        }
        BUG ? __threadfence_block() : __threadfence();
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
