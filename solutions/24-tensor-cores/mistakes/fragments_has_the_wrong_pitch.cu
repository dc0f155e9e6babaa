// Patch on the reference: a's rows are taken to be as long as a fragment's.
// fails: fragments (wrong-result)
// passes: tiled, tensor, reuse, launch, speed

// replace: &a[row * k + start], k)
// with: &a[row * k + start], side)
