// Patch on the reference: a copy of as many bytes shows what the memory can deliver.
// library: device copy
// unverified: it adds nothing

// BEGIN launch
// The sum reads 2n elements and writes n, so the copy reads 1.5n and writes 1.5n.
const size_t length = n, count = length + length / 2;
static cudalab::DeviceBuffer<unsigned> from, to;
if (from.size() != count) {
    from = cudalab::DeviceBuffer<unsigned>(count);
    to = cudalab::DeviceBuffer<unsigned>(count);
    CUDA_CHECK(cudaMemcpy(from.data(), a, length * sizeof(unsigned), cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemcpy(from.data() + length, b, length / 2 * sizeof(unsigned), cudaMemcpyDeviceToDevice));
}
CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice));
// END launch
