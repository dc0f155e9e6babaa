// Patch on the reference: the tile's size is left to a launch that is not the student's.
// fails: tiled (no-shared-memory)
// passes: naive

// replace: __shared__ float tile[tileSize][tileSize + 1];
// with: extern __shared__ float tile[][tileSize + 1];
