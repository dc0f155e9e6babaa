#define BUG 1  // out-of-bounds: a per-thread array runs into the padding before the next one
// says: word[5]
__global__ void spell(int* out, int length) {
    char word[5];
    int codes[3];
    for (int i = 0; i < length + BUG; ++i) word[i] = 'a' + i;  // HERE
    for (int i = 0; i < 3; ++i) codes[i] = word[i];
    *out = codes[length % 3];
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    spell<<<1, 1>>>(out, 5);
    cudaDeviceSynchronize();
    cudaFree(out);
}
