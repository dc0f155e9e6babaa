#define BUG 1  // leak: a buffer is allocated in every round, and only the last is freed
int main() {
    int* d = nullptr;
    for (int round = 0; round < 5; ++round) {
        if (!BUG) cudaFree(d);
        cudaMalloc(&d, 1024);  // HERE
    }
    cudaFree(d);
}
