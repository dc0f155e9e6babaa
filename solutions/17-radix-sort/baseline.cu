// Patch on the reference: each pass moves on by one bit, so there are 32, as in the simplest radix sort.
// fails: speed (slow)
// passes: count, scatter, staging, launch
// replace: shift += digitBits
// with: ++shift
