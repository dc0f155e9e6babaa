#define BUG 1  // warp-mask: a warp's sum takes in values from lanes that have returned
__global__ void sum(int* out, int n) {
    int t = threadIdx.x, value = t < n ? t : 0;
    if (BUG && t >= n) return;
    for (int k = 16; k > 0; k /= 2) value += __shfl_down_sync(~0u, value, k);  // HERE
    if (t == 0) *out = value;
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    sum<<<1, 32>>>(out, 20);
    cudaDeviceSynchronize();
    cudaFree(out);
}
