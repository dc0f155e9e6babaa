#define BUG 1  // out-of-bounds: the host's own loop goes one past the end of managed memory
int main() {
    int* m;
    volatile int n = 1024;
    cudaMallocManaged(&m, n * sizeof(int));
    for (int i = 0; i < n + BUG; ++i) m[i] = i;  // HERE
    cudaFree(m);
}
