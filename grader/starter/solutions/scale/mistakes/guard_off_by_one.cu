// Patch on the reference: the guard lets one thread too many through.
// fails: kernel (out-of-bounds)
// replace: element < n
// with: element <= n
