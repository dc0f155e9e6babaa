// Patch on the reference: ordinary memory, which the copy engines cannot reach.
// fails: pinned (not-pinned)
// passes: queue, chunks, overlap, graph, replay

// BEGIN pinned
return new float[n];
// END pinned

// BEGIN pinned-free
delete[] array;
// END pinned-free
