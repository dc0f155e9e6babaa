#define BUG 1  // bad-free: one buffer is freed twice
int main() {
    int* d;
    cudaMalloc(&d, 128);
    cudaFree(d);
    if (BUG) cudaFree(d);  // HERE
}
