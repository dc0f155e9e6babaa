// Patch on the reference: each tile adds a total that includes itself.
// fails: offsets (wrong-result)
// passes: one-block, doubling, tiles, shuffles, launch
// replace: scannedTotals[blockIdx.x - 1]
// with: scannedTotals[blockIdx.x]
