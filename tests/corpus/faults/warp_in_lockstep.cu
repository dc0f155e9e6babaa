#define BUG 1  // shared-race: the last warp of a reduction relies on volatile and on lanes moving in step
__global__ void sum(int* out) {
    __shared__ volatile int s[32];
    int t = threadIdx.x;
    s[t] = t;
    __syncthreads();
    for (int k = 16; k > 0; k /= 2) {
        if (t < k) s[t] = s[t] + s[t + k];  // HERE
        if (!BUG) __syncwarp();
    }
    if (t == 0) *out = s[0];
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    sum<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
