#define BUG 1  // bad-copy: the copy is given &device, as cudaMalloc was
int main() {
    int* device;
    cudaMalloc(&device, 64 * sizeof(int));
    int host[64] = {};
    cudaMemcpy(BUG ? static_cast<void*>(&device) : device, host, sizeof host, cudaMemcpyHostToDevice);  // HERE
    cudaFree(device);
}
