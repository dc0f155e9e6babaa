// Patch on the reference: a swizzle in place of the padding, and the tile is turned on the way in.

// BEGIN tiled
__shared__ float tile[tileSize * tileSize];
for (unsigned turn = 0; turn < 4; ++turn) {
    const unsigned x = threadIdx.x, y = 4 * threadIdx.y + turn;
    const size_t row = blockIdx.y * tileSize + y, column = blockIdx.x * tileSize + x;
    tile[x * tileSize + (x ^ y)] = row < rows && column < columns ? in[row * columns + column] : 0;
}
__syncthreads();
for (unsigned turn = 0; turn < 4; ++turn) {
    const unsigned x = threadIdx.x, y = 4 * threadIdx.y + turn;
    const size_t row = blockIdx.x * tileSize + y, column = blockIdx.y * tileSize + x;
    if (row < columns && column < rows) out[row * rows + column] = tile[y * tileSize + (x ^ y)];
}
// END tiled
