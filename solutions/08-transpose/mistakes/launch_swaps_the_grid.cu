// Patch on the reference: x counts rows, and y columns.
// fails: launch (partly-written)
// passes: naive, tiled, coalescing, banks

// replace: grid((columns + tileSize - 1) / tileSize, (rows + tileSize - 1) / tileSize)
// with: grid((rows + tileSize - 1) / tileSize, (columns + tileSize - 1) / tileSize)
