// Patch on the reference: both sides share one function that works in memory, under a capped grid that strides.
__host__ __device__ void mixOne(const unsigned* x, unsigned* y, int i, int rounds) {
    for (int step = 0; step < 3 * rounds; step++) {
        y[i] += x[i];
        y[i] <<= 1;
        y[i] += i;
        y[i] += 3;
    }
}

// BEGIN kernel
for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < n; i += gridDim.x * blockDim.x) mixOne(x, y, i, rounds);
// END kernel

// BEGIN cpu
while (n--) mixOne(x, y, n, rounds);
// END cpu

// BEGIN launch
cudalab::Event done;
mix<<<std::min(n / threadsPerBlock + 1, 64), threadsPerBlock>>>(x, y, n, rounds);
cudaEventRecord(done.get());
cudaEventSynchronize(done.get());
// END launch

// BEGIN prefetch
cudaDeviceProp properties;
cudaGetDeviceProperties(&properties, 0);
if (properties.concurrentManagedAccess) {
    for (const unsigned* array : {y, x}) prefetchAsync(array, sizeof *array * n, 0);
    cudaDeviceSynchronize();
}
return properties.concurrentManagedAccess;
// END prefetch
