// Patch on the reference: C's way, with a macro and goto, null pointers freed, and copies that are waited for later.
#define TRY(call) \
    if ((status = (call)) != cudaSuccess) goto done

// BEGIN allocate
cudaError_t status;
*deviceX = *deviceY = NULL;
TRY(cudaMalloc((void**)deviceY, sizeof(float) * n));
TRY(cudaMalloc((void**)deviceX, sizeof(float) * n));
return cudaSuccess;
done : cudaFree(*deviceY);
*deviceX = *deviceY = NULL;
return status;
// END allocate

// BEGIN upload
cudaMemcpy(deviceY, y, sizeof(float) * n, cudaMemcpyDefault);
cudaMemcpy(deviceX, x, sizeof(float) * n, cudaMemcpyDefault);
return cudaGetLastError();
// END upload

// BEGIN compute
saxpy<<<n / 1024 + 1, 1024>>>(a, deviceX, deviceY, n);
return cudaPeekAtLastError() ? cudaGetLastError() : cudaStreamSynchronize(0);
// END compute

// BEGIN download
const cudaError_t status = cudaMemcpyAsync(y, deviceY, sizeof(float) * n, cudaMemcpyDeviceToHost);
return status ? status : cudaStreamSynchronize(0);
// END download

// BEGIN round-trip
float *dx = NULL, *dy = NULL;
cudaError_t status, freed;
TRY(allocate(&dx, &dy, n));
TRY(upload(dx, dy, x, y, n));
TRY(compute(a, dx, dy, n));
TRY(download(y, dy, n));
done : freed = release(dx, dy);
if (status) fprintf(stderr, "%s\n", cudaGetErrorString(status));
return status ? status : freed;
// END round-trip
