// Patch on the reference: the memset is given a count of bins, and wants one of bytes.
// fails: launch (uninitialized-read)
// passes: global, shared, privatised
// replace: binCount * sizeof(unsigned)
// with: binCount
