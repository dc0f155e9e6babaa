// Patch on the reference: the rows of a fragment that stick out of c are stored too.
// fails: tiled (out-of-bounds)
// passes: fragments, tensor, reuse, launch

// replace: if (row < m && column < n)
// with: if (column < n)
