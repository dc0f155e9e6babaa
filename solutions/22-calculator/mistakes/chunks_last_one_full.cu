// Patch on the reference: the last chunk is written as if it were full.
// fails: chunks (wrong-size)
// passes: fold, map, memory

// replace: writeResults(output, results.data(), rows);
// with: std::fill(results.begin() + rows, results.end(), 0); writeResults(output, results.data(), chunkRows);
