#define BUG 1  // out-of-bounds: the index is so far off that hardware would write the next allocation
// says: first[
__global__ void fill(int* first, int* second, int row) {
    first[row * 128 + threadIdx.x] = 1;  // HERE
    second[threadIdx.x] = 2;
}
int main() {
    int *first, *second;
    cudaMalloc(&first, 128 * sizeof(int));
    cudaMalloc(&second, 4096 * sizeof(int));
    fill<<<1, 128>>>(first, second, BUG ? 8 : 0);
    cudaDeviceSynchronize();
    cudaFree(first);
    cudaFree(second);
}
