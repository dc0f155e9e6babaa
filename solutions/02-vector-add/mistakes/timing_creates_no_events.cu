// Patch on the reference: the events are never created, and the launch's check is the first to notice.
// fails: timing (bad-events)
// passes: kernel, launch

// BEGIN timing
cudaEvent_t start = nullptr, stop = nullptr;
cudaEventRecord(start);
launchVecAdd(a, b, c, n);
cudaEventRecord(stop);
cudaEventSynchronize(stop);
float milliseconds = 0;
cudaEventElapsedTime(&milliseconds, start, stop);
return milliseconds;
// END timing
