// Patch on the reference: one kernel makes all the passes. Its chunks are right, though some of their copies are empty.
// fails: graph (few-launches)
// passes: chunks, overlap
__global__ void softenOften(float* samples, int n, int passes) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        for (int pass = 0; pass < passes; ++pass) samples[i] /= 1 + fabsf(samples[i]);
    }
}

// replace: for (int pass = 0; pass < passes; ++pass) launchSoften(onDevice, n, stream);
// with: softenOften<<<1, 256, 0, stream>>>(onDevice, n, passes);

// BEGIN chunks
cudaStream_t streams[4];
for (long long part = 0; part < 4; ++part) {
    const int first = n * part / 4, count = n * (part + 1) / 4 - first;
    cudaStreamCreate(&streams[part]);
    cudaMemcpyAsync(onDevice + first, input + first, sizeof(float) * count, cudaMemcpyDefault, streams[part]);
    if (count > 0) launchSoften(onDevice + first, count, streams[part]);
    cudaMemcpyAsync(output + first, onDevice + first, sizeof(float) * count, cudaMemcpyDefault, streams[part]);
}
cudaDeviceSynchronize();
for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
// END chunks
