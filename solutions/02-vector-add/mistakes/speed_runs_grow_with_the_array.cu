// Patch on the reference: each thread takes a run of neighbours. It is 2 at the emulator's size, and 64 at a card's.
// fails: speed (slow)
// passes: kernel, launch, timing, validation, report

// BEGIN kernel
const long long threads = 1LL * gridDim.x * blockDim.x, length = (n + threads - 1) / threads;
const long long first = (1LL * blockIdx.x * blockDim.x + threadIdx.x) * length;
for (long long i = first; i < first + length && i < n; ++i) c[i] = a[i] + b[i];
// END kernel

// BEGIN launch
vecAdd<<<4096, 256>>>(a, b, c, n);
// END launch
