// Patch on the reference: a direct kernel for a filter of any size, which it reads through an ordinary pointer.
// fails: speed (slow)
__global__ void convolveAny(const float* in, float* out, int width, int height, const float* weights, int reach) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= height || column >= width) return;

    float sum = 0;
    for (int y = row - reach; y <= row + reach; ++y) {
        for (int x = column - reach; x <= column + reach; ++x, ++weights) {
            if (y >= 0 && y < height && x >= 0 && x < width) sum += *weights * in[y * width + x];
        }
    }
    out[row * width + column] = sum;
}

// BEGIN launch
float* weights = nullptr;
CUDA_CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&weights), filter));
convolveAny<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(in, out, width, height, weights, radius);
CUDA_CHECK_LAUNCH();
// END launch
