// Patch on the reference: the grid is worked out in floats, which round a long array's length.
// fails: launch (too-few-threads)
// passes: kernel, timing, validation, report
// replace: (n - 1) / threadsPerBlock + 1
// with: ceilf(static_cast<float>(n) / threadsPerBlock)
