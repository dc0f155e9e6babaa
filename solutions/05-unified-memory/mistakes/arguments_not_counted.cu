// Patch on the reference: arguments that are missing are read anyway.
// fails: arguments (crash)
// passes: kernel, cpu, launch, wait, prefetch
// says: with no arguments

// BEGIN arguments
n = positiveNumber(argv[1]);
threadsPerBlock = positiveNumber(argv[2]);
return n >= 1 && threadsPerBlock >= 1 && threadsPerBlock <= 1024;
// END arguments
