// Patch on the reference: a row also takes the first entry of the next.
// fails: threads (out-of-bounds)
// passes: warps, coalescing, launch, speed

// replace: i < rowStart[row + 1]
// with: i <= rowStart[row + 1]
