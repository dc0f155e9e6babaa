// Patch on the reference: the grid has a thread for each row, and not a warp.
// fails: launch (partly-written)
// passes: threads, warps, coalescing

// replace: (rows + rowsInBlock - 1) / rowsInBlock
// with: (rows + 127) / 128
