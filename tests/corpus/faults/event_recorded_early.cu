#define BUG 1  // global-race: the event is recorded before the work that it should stand for
__global__ void fill(int* data, int value) {
    data[threadIdx.x] = value;  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&done);
    if (BUG) cudaEventRecord(done, first);
    fill<<<1, 64, 0, first>>>(data, 1);  // HERE
    if (!BUG) cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    fill<<<1, 64, 0, second>>>(data, 2);  // HERE
    cudaEventDestroy(done);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaDeviceSynchronize();
    cudaFree(data);
}
