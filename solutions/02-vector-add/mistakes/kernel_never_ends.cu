// Patch on the reference: the loop does not advance.
// fails: kernel (timeout)
// passes: launch, timing, validation, report

// BEGIN kernel
for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n;) static_cast<volatile unsigned*>(c)[i] = a[i] + b[i];
// END kernel
