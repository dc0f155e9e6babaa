#define BUG 1  // out-of-bounds: the last float4 hangs over the end, though only its first half is used
__global__ void sum(const float* in, float* out, int n) {
    int i = 4 * threadIdx.x;
    if (BUG ? i >= n : i + 4 > n) return;
    float4 v = *reinterpret_cast<const float4*>(in + i);  // HERE
    out[threadIdx.x] = v.x + v.y + (i + 3 < n ? v.z + v.w : 0);
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 102 * sizeof(float));
    cudaMemset(in, 0, 102 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    sum<<<1, 32>>>(in, out, 102);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
