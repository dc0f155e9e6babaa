#define BUG 1  // bad-free: pinned memory is given to cudaFree, not to cudaFreeHost
int main() {
    int* pinned;
    cudaMallocHost(&pinned, 128);
    if (BUG)
        cudaFree(pinned);  // HERE
    else
        cudaFreeHost(pinned);
}
