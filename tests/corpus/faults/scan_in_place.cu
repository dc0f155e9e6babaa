#define BUG 1  // shared-race: a scan reads its neighbour in the same step in which the neighbour is written
__global__ void scan(int* out) {
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = t;
    for (int k = 1; k < 128; k *= 2) {
        __syncthreads();
        int before = t >= k ? s[t - k] : 0;  // HERE
        if (!BUG) __syncthreads();
        s[t] += before;  // HERE
    }
    out[t] = s[t];
}
int main() {
    int* out;
    cudaMalloc(&out, 128 * sizeof(int));
    scan<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
