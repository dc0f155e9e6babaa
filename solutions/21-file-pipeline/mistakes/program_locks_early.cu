// Patch on the reference: a lock invites the reader before its file is written.
// fails: program (half-output)
// passes: kernel, memory, free, compute

// replace: cudalab::writeCsvLine("output_b.csv"
// with: cudalab::createLock("output_b.lock"); cudalab::writeCsvLine("output_b.csv"
