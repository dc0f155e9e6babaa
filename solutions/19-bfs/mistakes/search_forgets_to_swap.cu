// Patch on the reference: every level starts from the source again.
// fails: search (uninitialized-read)
// passes: pull, push

// replace: std::swap(frontier, next);
// with: // no swap
