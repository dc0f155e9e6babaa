#define BUG 1  // wrong-address-space: the kernel is given the address of a local variable of main
__global__ void answer(int* out) {
    *out = 42;  // HERE
}
int main() {
    int* device;
    cudaMalloc(&device, sizeof(int));
    int host = 0;
    answer<<<1, 1>>>(BUG ? &host : device);  // HERE
    cudaDeviceSynchronize();
    cudaFree(device);
}
