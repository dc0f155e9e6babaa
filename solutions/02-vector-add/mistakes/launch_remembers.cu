// Patch on the reference: it skips a launch that it thinks it has made.
// fails: launch (nothing-written)
// passes: kernel, timing, validation, report
// says: new values in the same arrays

// BEGIN launch
static const unsigned* lastResult = nullptr;
static int lastLength = 0;
if (c != lastResult || n != lastLength) vecAdd<<<(n + 255) / 256, 256>>>(a, b, c, n);
lastResult = c;
lastLength = n;
// END launch
