// Patch on the reference: the device is never made current.
// fails: memory (wrong-device)
// passes: count, properties, shape, report

// BEGIN memory
MemoryInfo memory;
CUDA_CHECK(cudaMemGetInfo(&memory.freeBytes, &memory.totalBytes));
return memory;
// END memory
