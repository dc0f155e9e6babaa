#define BUG 1  // bad-free: pinned memory is given to delete
int main() {
    int* pinned;
    cudaMallocHost(&pinned, 128);
    if (BUG)
        delete[] pinned;  // HERE
    else
        cudaFreeHost(pinned);
}
