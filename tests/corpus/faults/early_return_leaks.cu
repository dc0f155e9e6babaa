#define BUG 1  // leak: a function returns before it frees its managed buffer
bool allZero(int n) {
    int* m;
    cudaMallocManaged(&m, n * sizeof(int));  // HERE
    m[0] = n;
    bool zero = m[0] == 0;
    if (BUG && !zero) return false;
    cudaFree(m);
    return zero;
}
int main() { allZero(8); }
