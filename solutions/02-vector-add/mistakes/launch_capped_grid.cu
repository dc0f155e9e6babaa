// Patch on the reference: the grid is capped, and the kernel has no loop.
// fails: launch (too-few-threads)
// passes: kernel, timing, validation, report

// BEGIN launch
vecAdd<<<min((n + 255) / 256, 65535), 256>>>(a, b, c, n);
// END launch
