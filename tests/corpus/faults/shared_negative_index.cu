#define BUG 1  // out-of-bounds: the first thread reads before the start of its shared tile
// says: tile[-1]
__global__ void difference(int* out) {
    __shared__ int other[64], tile[64];
    int t = threadIdx.x;
    other[t] = tile[t] = t * t;
    __syncthreads();
    out[t] = other[63 - t] - (BUG || t > 0 ? tile[t - 1] : 0);  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    difference<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
