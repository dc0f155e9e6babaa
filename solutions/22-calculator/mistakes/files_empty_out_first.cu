// Patch on the reference: out is emptied before the input is known to be good.
// fails: files (output-lost)
// passes: fold, map, chunks, memory

// replace: cudalab::OutputFile output(
// with: std::fclose(std::fopen(argv[argc - 1], "w")); cudalab::OutputFile output(
