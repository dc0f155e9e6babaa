// Patch on the reference: n and k have changed places, so the right kernel runs out of bounds.
// fails: launch (wrong-arguments)
// passes: naive, tiled, reuse
// says: in place of n

// replace: matmulTiled<<<grid, block>>>(a, b, c, m, n, k)
// with: matmulTiled<<<grid, block>>>(a, b, c, m, k, n)
