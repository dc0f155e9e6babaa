// Patch on the reference: a grid-stride loop, b - a for the negation, a stream, and prefetching where there is any.

// BEGIN kernel
for (size_t i = threadIdx.x + size_t{blockDim.x} * blockIdx.x; i < n; i += size_t{blockDim.x} * gridDim.x) {
    negation[i] = b[i] - a[i];
    difference[i] = a[i] - b[i];
}
// END kernel

// BEGIN memory
void* memory;
if (cudaMallocManaged(&memory, sizeof(float) * n, cudaMemAttachGlobal) != cudaSuccess) {
    fprintf(stderr, "out of memory\n");
    exit(1);
}
cudaMemset(memory, 0, sizeof(float) * n);
cudaDeviceSynchronize();
return (float*)memory;
// END memory

// BEGIN compute
cudaStream_t stream;
cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
int canPrefetch = 0;
cudaDeviceGetAttribute(&canPrefetch, cudaDevAttrConcurrentManagedAccess, 0);
for (const float* input : {a, b}) {
#if CUDART_VERSION >= 13000
    if (canPrefetch) cudaMemPrefetchAsync(input, n * sizeof(float), {cudaMemLocationTypeDevice, 0}, 0, stream);
#else
    if (canPrefetch) cudaMemPrefetchAsync(input, n * sizeof(float), 0, stream);
#endif
}
subtract<<<16, 128, 0, stream>>>(a, b, difference, negation, n);
cudaStreamSynchronize(stream);
cudaStreamDestroy(stream);
// END compute
