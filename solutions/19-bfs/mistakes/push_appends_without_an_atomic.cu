// Patch on the reference: two threads can take one place in the queue.
// fails: push (global-race)
// passes: pull

// replace: next[atomicAdd(nextSize, 1)]
// with: next[(*nextSize)++]
