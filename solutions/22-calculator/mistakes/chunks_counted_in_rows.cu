// Patch on the reference: a chunk has 100 rows however wide they are, and the grid is too small for narrow ones.
// fails: chunks (wrong-result)
// fails: memory (large-chunks)
// passes: fold, map

// replace: std::max(chunkValues / columns, 1)
// with: std::max(chunkValues / columns, 100)
// replace: (rows - 1) / threadsPerBlock + 1
// with: 256
