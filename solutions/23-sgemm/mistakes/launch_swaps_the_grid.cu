// Patch on the reference: x counts the tiles down, and y across.
// fails: launch (partly-written)
// passes: patches, registers, reuse, occupancy

// replace: grid((n + tileSize - 1) / tileSize, (m + tileSize - 1) / tileSize)
// with: grid((m + tileSize - 1) / tileSize, (n + tileSize - 1) / tileSize)
