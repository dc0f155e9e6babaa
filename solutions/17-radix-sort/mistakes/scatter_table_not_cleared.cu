// Patch on the reference: the entries for digits that a warp lacks hold garbage.
// fails: scatter (uninitialized-read)
// passes: count, launch
// replace: if (lane < digits) table[lane][warp] = 0;
// with:
