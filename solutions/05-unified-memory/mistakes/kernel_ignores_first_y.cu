// Patch on the reference: y starts from 0, which 200 rounds would hide.
// fails: kernel (wrong-result)
// passes: cpu, launch, wait, prefetch, arguments
// says: rounds = 1

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i >= n) return;
unsigned value = 0;
for (int repeat = 0; repeat < 3 * rounds; ++repeat) value = (value + x[i]) * 2 + i + 3;
y[i] = value;
// END kernel
