// Patch on the reference: waiting does not reveal a launch that never started.
// fails: compute (unchecked-launch)
// passes: allocate, upload, download, release, round-trip

// BEGIN compute
saxpy<<<(n - 1) / 256 + 1, 256>>>(a, deviceX, deviceY, n);
return cudaDeviceSynchronize();
// END compute
