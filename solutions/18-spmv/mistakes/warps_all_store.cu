// Patch on the reference: every lane stores its own partial sum.
// fails: warps (global-race)
// passes: threads, coalescing, launch

// replace: if (lane == 0) y[row]
// with: y[row]
