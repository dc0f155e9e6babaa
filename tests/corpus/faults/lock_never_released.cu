#define BUG 1  // timeout: the first block keeps the lock
__device__ int mutex;
__global__ void locked() {
    while (atomicCAS(&mutex, 0, 1) != 0) continue;  // HERE
    if (!BUG) atomicExch(&mutex, 0);
}
int main() {
    locked<<<2, 1>>>();
    cudaDeviceSynchronize();
}
