// Patch on the reference: only the tile is shared, and each window fetches its own part of the halo.
// fails: halo (no-reuse)
// fails: speed (slow)
// passes: filter, direct, tiled, launch

// BEGIN tiled
__shared__ float tile[tileHeight][tileWidth];
const int left = blockIdx.x * tileWidth, top = blockIdx.y * tileHeight;
const int row = top + threadIdx.y, column = left + threadIdx.x;
tile[threadIdx.y][threadIdx.x] = row < height && column < width ? in[row * width + column] : 0;
__syncthreads();
if (row >= height || column >= width) return;
float sum = 0;
for (int i = 0; i < filterSize; ++i) {
    for (int j = 0; j < filterSize; ++j) {
        const unsigned y = row + i - radius, x = column + j - radius;
        if (y - top < tileHeight && x - left < tileWidth) {
            sum += filter[i][j] * tile[y - top][x - left];
        } else if (y < height && x < width) {
            sum += filter[i][j] * in[y * width + x];
        }
    }
}
out[row * width + column] = sum;
// END tiled
