// Patch on the reference: an empty row's element of y keeps its garbage.
// fails: warps (partly-written)
// passes: threads, coalescing, launch

// replace: if (lane == 0) y[row]
// with: if (lane == 0 && end > rowStart[row]) y[row]
