#define BUG 1  // out-of-bounds: rows are indexed by the height, which only works for squares
__global__ void clear(float* image, int width, int height) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < width && y < height) image[y * (BUG ? height : width) + x] = 0;  // HERE
}
int main() {
    float* image;
    cudaMalloc(&image, 20 * 50 * sizeof(float));
    clear<<<dim3(2, 4), dim3(16, 16)>>>(image, 20, 50);
    cudaDeviceSynchronize();
    cudaFree(image);
}
