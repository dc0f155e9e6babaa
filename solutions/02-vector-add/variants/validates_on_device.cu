// Patch on the reference: a launch through the runtime's function, and a helper kernel that does the validating.

__global__ void countErrors(const unsigned* a, const unsigned* b, const unsigned* c, int n, int* errors) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && c[i] != a[i] + b[i]) atomicAdd(errors, 1);
}

// BEGIN launch
void* arguments[] = {&a, &b, &c, &n};
CUDA_CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(vecAdd), dim3((n + 511) / 512), dim3(512), arguments));
// END launch

// BEGIN validation
const cudalab::DeviceBuffer<unsigned> x(std::vector<unsigned>(a, a + n));
const cudalab::DeviceBuffer<unsigned> y(std::vector<unsigned>(b, b + n));
const cudalab::DeviceBuffer<unsigned> z(std::vector<unsigned>(c, c + n));
cudalab::DeviceBuffer<int> errors(std::vector<int>{0});
countErrors<<<(n + 255) / 256, 256>>>(x.data(), y.data(), z.data(), n, errors.data());
return errors.toVector()[0] == 0;
// END validation
