// Patch on the reference: lanes with no partner add what the shuffle returns, which is their own value.
// fails: tiles (wrong-result)
// passes: one-block, doubling, shuffles, offsets, launch
// replace: if (threadIdx.x % lanes >= gap) value += below;
// with: value += below;
