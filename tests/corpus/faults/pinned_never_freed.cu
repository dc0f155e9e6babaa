#define BUG 1  // leak: a pinned buffer is never freed
int main() {
    float* pinned;
    cudaMallocHost(&pinned, 4096);  // HERE
    if (!BUG) cudaFreeHost(pinned);
}
