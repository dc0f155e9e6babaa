#define BUG 1  // wrong-address-space: a kernel writes to __constant__ memory through a pointer
__constant__ int weights[32];
__device__ int writable[32];
__device__ __noinline__ void set(int* array) {
    array[threadIdx.x] = 1;  // HERE
}
__global__ void fill(bool constant) {
    set(constant ? weights : writable);  // HERE
}
int main() {
    fill<<<1, 32>>>(BUG);
    cudaDeviceSynchronize();
}
