// Patch on the reference: raw calls, grid-stride loops, smaller chunks, and two streams that take turns.

// BEGIN fold
for (long r = blockIdx.x * blockDim.x + threadIdx.x; r < rows; r += blockDim.x * gridDim.x) {
    double rest = verb == Verb::add ? 0.0 : 1.0;
    for (int c = columns - 1; c > 0; c--) {
        rest = verb == Verb::add ? rest + table[r * columns + c] : rest * table[r * columns + c];
    }
    const double first = table[r * columns];
    results[r] = verb == Verb::add ? first + rest : verb == Verb::mul ? first * rest : first / rest;
}
// END fold

// BEGIN map
for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    double s, c;
    sincos(values[i], &s, &c);
    results[i] = verb == Verb::exp ? exp(values[i]) : verb == Verb::sin ? s : verb == Verb::cos ? c : s / c;
}
// END map

// BEGIN chunks
struct {
    double *host, *device;
    cudaStream_t stream;
    int rows;
} slots[2] = {};
const size_t columns = input.columns(), most = 50000 / columns + 1, size = most * columns;
for (size_t turn = 0; turn < 2 || slots[0].rows || slots[1].rows; turn++) {
    auto& [host, device, stream, rows] = slots[turn % 2];
    if (!host) {
        CUDA_CHECK(cudaHostAlloc(&host, (size + most) * 8, cudaHostAllocDefault));
        CUDA_CHECK(cudaMalloc(&device, (size + most) * 8));
        CUDA_CHECK(cudaStreamCreate(&stream));
    }
    CUDA_CHECK(cudaStreamSynchronize(stream));
    writeResults(output, host + size, rows);
    rows = input.read(host, size) / columns;
    if (rows == 0) continue;
    CUDA_CHECK(cudaMemcpyAsync(device, host, rows * columns * 8, cudaMemcpyDefault, stream));
    if (folds(verb)) foldRows<<<32, 128, 0, stream>>>(verb, device, rows, columns, device + size);
    if (!folds(verb)) mapValues<<<32, 128, 0, stream>>>(verb, device, rows, device + size);
    CUDA_CHECK(cudaMemcpyAsync(host + size, device + size, rows * 8, cudaMemcpyDefault, stream));
}
// END chunks
