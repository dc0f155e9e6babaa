#define BUG 1  // bad-copy: the destination is still null
int main() {
    int host[64] = {}, *device = nullptr;
    if (!BUG) cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);  // HERE
    cudaFree(device);
}
