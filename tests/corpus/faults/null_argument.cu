#define BUG 1  // wrong-address-space: a helper allocates into its own copy of the pointer, which stays null
// says: null
__global__ void fill(int* out) {
    out[threadIdx.x] = 1;  // HERE
}
int* allocate(int* pointer) {
    cudaMalloc(&pointer, 128);
    return pointer;
}
int main() {
    int *d = nullptr, *allocated = allocate(d);
    fill<<<1, 32>>>(BUG ? d : allocated);
    cudaDeviceSynchronize();
    cudaFree(allocated);
}
