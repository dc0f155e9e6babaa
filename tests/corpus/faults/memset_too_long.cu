#define BUG 1  // bad-copy: cudaMemset runs past the allocation
int main() {
    short* device;
    cudaMalloc(&device, 100 * sizeof(short));
    cudaMemset(device, 0, 100 * (BUG ? sizeof(int) : sizeof(short)));  // HERE
    cudaFree(device);
}
