// Patch on the reference: one flat loop fills a flat array, and the window is added up by columns.

// BEGIN tiled
constexpr int across = tileWidth + 6, count = across * (tileHeight + 6);
__shared__ float staged[count];
const long left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < count; i += blockDim.x * blockDim.y) {
    const long y = top + i / across - 3, x = left + i % across - 3;
    staged[i] = 0;
    if (y >= 0 && x >= 0 && y < height && x < width) staged[i] = in[y * width + x];
}
__syncthreads();
if (top + threadIdx.y >= height || left + threadIdx.x >= width) return;
const float* window = &staged[threadIdx.y * across + threadIdx.x];
float sum = 0;
for (int j = 0; j < 7; ++j) {
    for (int i = 0; i < 7; ++i) sum += window[i * across + j] * filter[i][j];
}
out[(top + threadIdx.y) * width + left + threadIdx.x] = sum;
// END tiled
