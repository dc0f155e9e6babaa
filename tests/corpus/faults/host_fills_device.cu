#define BUG 1  // wrong-address-space: the host initialises a cudaMalloc buffer with a loop
int main() {
    float* device;
    cudaMalloc(&device, 64 * sizeof(float));
    float host[64], *target = BUG ? device : host;
    for (int i = 0; i < 64; ++i) target[i] = i;  // HERE
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    cudaFree(device);
}
