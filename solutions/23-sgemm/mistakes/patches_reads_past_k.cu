// Patch on the reference: the last round loads terms of b that do not exist.
// fails: patches (out-of-bounds)
// passes: registers, reuse, launch, occupancy

// replace: start + termB < k &&
// with: true &&
