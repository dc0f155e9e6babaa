// Patch on the reference: a thread takes each row, however long.
// fails: speed (slow)

// BEGIN launch
spmvByThreads<<<(rows + 127) / 128, 128>>>(rowStart, columns, values, x, y, rows);
CUDA_CHECK_LAUNCH();
// END launch
