#define BUG 1  // uninitialized-read: a value that was never written is used as an index
__global__ void gather(const int* order, const float* in, float* out) {
    int from = order[threadIdx.x];  // HERE
    out[threadIdx.x] = in[from % 32u];
}
int main() {
    int* order;
    float *in, *out;
    cudaMalloc(&order, 32 * sizeof(int));
    cudaMalloc(&in, 32 * sizeof(float));
    cudaMemset(in, 0, 32 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    cudaMemset(order, 0, (32 - BUG) * sizeof(int));
    gather<<<1, 32>>>(order, in, out);
    cudaDeviceSynchronize();
    cudaFree(order);
    cudaFree(in);
    cudaFree(out);
}
