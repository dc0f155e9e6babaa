// Patch on the reference: each early return skips the clean-up.
// fails: round-trip (leak)
// passes: allocate, upload, compute, download, release

// BEGIN round-trip
float *deviceX = nullptr, *deviceY = nullptr;
if (const cudaError_t error = allocate(&deviceX, &deviceY, n)) return error;
if (const cudaError_t error = upload(deviceX, deviceY, x, y, n)) return error;
if (const cudaError_t error = compute(a, deviceX, deviceY, n)) return error;
if (const cudaError_t error = download(y, deviceY, n)) return error;
return release(deviceX, deviceY);
// END round-trip
