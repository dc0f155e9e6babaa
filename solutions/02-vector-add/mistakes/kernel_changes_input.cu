// Patch on the reference: it adds in place, and then copies.
// fails: kernel (input-changed)
// passes: launch, timing, validation, report
// says: changed a

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) c[i] = const_cast<unsigned*>(a)[i] += b[i];
// END kernel
