// Patch on the reference: a multiprocessor is given more small blocks than it can hold.
// fails: shape (too-many-blocks)
// passes: count, properties, memory, report
// says: wantedThreads = 32

// BEGIN shape
const int threads = std::min(wantedThreads, info.threadsPerBlock);
return {info.multiprocessors * (info.threadsPerMultiprocessor / threads), threads};
// END shape
