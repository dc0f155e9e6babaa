// Patch on the reference: the grid has a limit, and the kernel no loop over rows.
// fails: launch (partly-written)
// passes: threads, warps, coalescing

// replace: (rows + rowsInBlock - 1) / rowsInBlock
// with: min((rows + rowsInBlock - 1) / rowsInBlock, 4096)
