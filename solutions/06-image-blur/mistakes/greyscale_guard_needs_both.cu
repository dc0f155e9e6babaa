// Patch on the reference: only threads that are outside in both directions leave.
// fails: greyscale (out-of-bounds)
// passes: launch-greyscale, blur, launch-blur

// replace: if (column >= width || row >= height) return;
// with: if (column >= width && row >= height) return;
