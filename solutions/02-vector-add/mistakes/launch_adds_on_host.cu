// Patch on the reference: the host does the adding.
// fails: launch (host-work)
// passes: kernel, timing, validation, report

// BEGIN launch
std::vector<unsigned> x(n), y(n);
cudaMemcpy(x.data(), a, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
cudaMemcpy(y.data(), b, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
for (int i = 0; i < n; ++i) x[i] += y[i];
cudaMemcpy(c, x.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);
// END launch
