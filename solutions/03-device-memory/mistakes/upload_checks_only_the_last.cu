// Patch on the reference: the first copy's error is dropped.
// fails: upload (error-lost)
// passes: allocate, compute, download, release, round-trip

// BEGIN upload
cudaMemcpy(deviceX, x, n * sizeof(float), cudaMemcpyHostToDevice);
return cudaMemcpy(deviceY, y, n * sizeof(float), cudaMemcpyHostToDevice);
// END upload
