// Patch on the reference: the timer tidies up with a reset, which frees the caller's arrays too.
// fails: timing (device-reset)
// passes: kernel, launch, validation, report, speed
// replace: return milliseconds;
// with: cudaDeviceReset(); return milliseconds;
