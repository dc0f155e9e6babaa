// Patch on the reference: every element is an atomic addition in global memory.
// fails: speed (slow)
// passes: global, shared, privatised, launch
// replace: countInShared<<<std::min(
// with: countInGlobal<<<std::min(
