#define BUG 1  // bad-copy: the direction says the opposite of what the pointers are
int main() {
    int* device;
    cudaMalloc(&device, 64 * sizeof(int));
    int host[64] = {};
    cudaMemcpy(device, host, sizeof host, BUG ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);  // HERE
    cudaFree(device);
}
