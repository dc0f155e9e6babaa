#define BUG 1  // uninitialized-read: threads past n leave their shared slots unset, and the sum takes them in
__global__ void sum(const int* in, int* out, int n) {
    __shared__ int s[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    if (i < n)
        s[t] = in[i];
    else if (!BUG)
        s[t] = 0;
    for (int k = 64; k > 0; k /= 2) {
        __syncthreads();
        if (t < k) s[t] += s[t + k];  // HERE
    }
    if (t == 0) out[blockIdx.x] = s[0];
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 300 * sizeof(int));
    cudaMemset(in, 0, 300 * sizeof(int));
    cudaMalloc(&out, 3 * sizeof(int));
    sum<<<3, 128>>>(in, out, 300);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
