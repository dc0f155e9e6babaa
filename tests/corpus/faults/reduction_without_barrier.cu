#define BUG 1  // shared-race: the steps of a reduction have no barrier between them
__global__ void sum(int* out) {
    __shared__ int s[256];
    int t = threadIdx.x;
    s[t] = t;
    __syncthreads();
    for (int k = blockDim.x / 2; k > 0; k /= 2) {
        if (t < k) s[t] += s[t + k];  // HERE
        if (!BUG) __syncthreads();
    }
    if (t == 0) *out = s[0];
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    sum<<<1, 256>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
