// Patch on the reference: a row of `out` is taken to be as long as a row of `in`.
// fails: naive (out-of-bounds)
// passes: tiled, coalescing, banks, launch, speed

// replace: out[column * rows + row]
// with: out[column * columns + row]
