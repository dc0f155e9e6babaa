#define BUG 1  // bad-free: the pointer was advanced before it was freed
int main() {
    int* d;
    cudaMalloc(&d, 128 * sizeof(int));
    cudaFree(BUG ? d + 64 : d);  // HERE
}
