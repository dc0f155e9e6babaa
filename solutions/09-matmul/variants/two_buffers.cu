// Patch on the reference: two pairs of tiles take turns, so that one barrier a round is enough.

// BEGIN tiled
__shared__ float tiles[2][2][tileSize * tileSize];
const unsigned x = threadIdx.x, y = threadIdx.y;
const size_t row = blockIdx.y * blockDim.y + y, column = blockIdx.x * blockDim.x + x;
float sum = 0;
for (int round = 0; round <= (k - 1) / tileSize; ++round) {
    float *ofA = tiles[round % 2][0], *ofB = tiles[round % 2][1];
    const size_t across = round * tileSize + x, down = round * tileSize + y;
    ofA[y * tileSize + x] = row < m && across < k ? a[row * k + across] : 0;
    ofB[y * tileSize + x] = down < k && column < n ? b[down * n + column] : 0;
    __syncthreads();
    for (int i = tileSize - 1; i >= 0; --i) sum = fmaf(ofA[y * tileSize + i], ofB[i * tileSize + x], sum);
}
if (row < m && column < n) c[row * n + column] = sum;
// END tiled
