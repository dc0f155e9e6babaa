// Patch on the reference: a large, bright window overflows the sum.
// fails: blur (wrong-result)
// passes: greyscale, launch-greyscale, launch-blur

// replace: int sum = 0;
// with: unsigned short sum = 0;
