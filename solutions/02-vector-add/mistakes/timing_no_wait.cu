// Patch on the reference: the time is read before the device has reached the second event.
// fails: timing (not-waited)
// passes: kernel, launch, validation, report, speed

// BEGIN timing
cudaEvent_t start, stop;
CUDA_CHECK(cudaEventCreate(&start));
CUDA_CHECK(cudaEventCreate(&stop));

CUDA_CHECK(cudaEventRecord(start));
launchVecAdd(a, b, c, n);
CUDA_CHECK(cudaEventRecord(stop));

float milliseconds = 0;
CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
CUDA_CHECK(cudaEventDestroy(start));
CUDA_CHECK(cudaEventDestroy(stop));
return milliseconds;
// END timing
