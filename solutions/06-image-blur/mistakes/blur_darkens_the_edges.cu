// Patch on the reference: the sum is always divided by a whole window's size.
// fails: blur (wrong-edges)
// passes: greyscale, launch-greyscale, launch-blur

// replace: ((right - left + 1) * (bottom - top + 1))
// with: ((2 * radius + 1) * (2 * radius + 1))
