#define BUG 1  // barrier-divergence: the barrier is inside the reduction's if, and the others go on to work
__global__ void sum(int* out) {
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = t;
    __syncthreads();
    for (int k = blockDim.x / 2; k > 0; k /= 2) {
        if (t < k) {
            s[t] += s[t + k];
            if (BUG) __syncthreads();  // HERE
        }
        if (!BUG) __syncthreads();
    }
    __syncthreads();  // HERE
    if (t == 0) *out = s[0];
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    sum<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
