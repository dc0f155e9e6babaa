// Patch on the reference: the last, partial row of tiles gets no blocks.
// fails: launch (partly-written)
// passes: naive, tiled, reuse

// replace: (m + tileSize - 1) / tileSize
// with: max(m / tileSize, 1)
