#define BUG 1  // out-of-bounds: the first thread reads the element before the array
// says: in[-1]
__global__ void difference(const float* in, float* out) {
    int i = threadIdx.x;
    out[i] = in[i] - (BUG || i > 0 ? in[i - 1] : 0);  // HERE
}
int main() {
    float *out, *in;
    cudaMalloc(&out, 128 * sizeof(float));
    cudaMalloc(&in, 128 * sizeof(float));
    cudaMemset(in, 0, 128 * sizeof(float));
    difference<<<1, 128>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(out);
    cudaFree(in);
}
