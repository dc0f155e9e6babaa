#define BUG 1  // misaligned: rows of 6 floats are stored as float4, so every other row starts badly
__global__ void clear(float* matrix, int pitch) {
    *reinterpret_cast<float4*>(matrix + threadIdx.x * pitch) = make_float4(0, 0, 0, 0);  // HERE
}
int main() {
    float* matrix;
    cudaMalloc(&matrix, 32 * 8 * sizeof(float));
    clear<<<1, 32>>>(matrix, BUG ? 6 : 8);
    cudaDeviceSynchronize();
    cudaFree(matrix);
}
