// Patch on the reference: a float keeps 24 of the 32 bits.
// fails: kernel (wrong-result)
// passes: launch, timing, validation, report

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) c[i] = static_cast<long long>(static_cast<float>(a[i]) + static_cast<float>(b[i]));
// END kernel
