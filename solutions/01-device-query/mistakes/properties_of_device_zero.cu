// Patch on the reference: every device is described as device 0.
// fails: properties (wrong-device)
// passes: count, memory, shape, report

// BEGIN properties
cudaDeviceProp p;
CUDA_CHECK(cudaGetDeviceProperties(&p, 0));
return {p.name, p.multiProcessorCount, p.maxBlocksPerMultiProcessor, p.maxThreadsPerMultiProcessor,
        p.maxThreadsPerBlock};
// END properties
