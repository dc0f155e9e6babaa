// Patch on the reference: a row of a is taken to be n long.
// fails: naive (wrong-result)
// passes: tiled, reuse, launch, speed

// replace: a[row * k + i] * b
// with: a[row * n + i] * b
