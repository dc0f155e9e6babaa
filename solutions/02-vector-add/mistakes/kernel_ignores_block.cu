// Patch on the reference: every block works on the first elements.
// fails: kernel (partly-written)
// passes: launch, timing, validation, report
// says: The last 3 of 7 were never written

// BEGIN kernel
const unsigned i = threadIdx.x;
if (i < n) c[i] = a[i] + b[i];
// END kernel
