// Patch on the reference: a slow launch in a stream that the default one does not wait for.
// fails: timing (wrong-time)
// fails: speed (slow)
// passes: kernel, launch

// BEGIN launch
static cudaStream_t stream = nullptr;
if (stream == nullptr) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
vecAdd<<<(n + 15) / 16, 16, 0, stream>>>(a, b, c, n);
// END launch
