// Patch on the reference: each half of the arrays in a stream of its own.

// BEGIN launch
static cudaStream_t streams[2] = {};
const int half = n / 128 * 64;  // keeps the second half aligned
const int starts[] = {0, half, n};
for (int part = 0; part < 2; ++part) {
    if (streams[part] == nullptr) CUDA_CHECK(cudaStreamCreate(&streams[part]));
    const int first = starts[part];
    const int count = starts[part + 1] - first;
    if (count > 0) vecAdd<<<(count + 255) / 256, 256, 0, streams[part]>>>(a + first, b + first, c + first, count);
}
CUDA_CHECK_LAUNCH();
// END launch
