// Patch on the reference: threads with no element of c do not load their part of the tiles.
// fails: tiled (uninitialized-read)
// passes: naive, reuse, launch

// replace: for (int start = 0;
// with: if (row >= m || column >= n) return; for (int start = 0;
