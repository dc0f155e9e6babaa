// Patch on the reference: a block of 16 threads fills half a warp.
// fails: speed (slow)
// replace: blockSize = 256
// with: blockSize = 16
