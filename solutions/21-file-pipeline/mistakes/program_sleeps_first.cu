// Patch on the reference: it sleeps before it has looked for the locks.
// fails: program (needless-sleep)
// passes: kernel, memory, free, compute

// replace: for (int run = 0; run < runs; ++run) {
// with: for (int run = 0; run < runs; ++run) { sleep(secondsToSleep);
