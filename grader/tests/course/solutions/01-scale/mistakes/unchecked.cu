// Patch on the reference: the copy's result is dropped.
// fails: round-trip (unchecked)

// BEGIN round-trip
cudaMemcpy(x, onDevice, n * sizeof(float), cudaMemcpyDeviceToHost);
cudaFree(onDevice);
// END round-trip
