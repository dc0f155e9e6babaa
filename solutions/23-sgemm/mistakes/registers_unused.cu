// Patch on the reference: a thread finishes one element before it starts the next, so no value serves twice.
// fails: registers (no-reuse)
// fails: reuse (reloaded)
// passes: patches, launch, occupancy
// fails: speed (slow)

// BEGIN patches
for (int row = blockIdx.y * tileSize + threadIdx.y; row < min(m, (blockIdx.y + 1) * tileSize); row += blockSide) {
    for (int j = blockIdx.x * tileSize + threadIdx.x; j < min(n, (blockIdx.x + 1) * tileSize); j += blockSide) {
        float sum = 0;
        for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + j];
        c[row * n + j] = sum;
    }
}
// END patches
