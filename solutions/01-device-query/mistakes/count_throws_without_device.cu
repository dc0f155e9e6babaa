// Patch on the reference: having no device ends in an exception, not in a count of 0.
// fails: count (gave-up)
// passes: properties, memory, shape, report
// says: with no device

// BEGIN count
int count = 0;
CUDA_CHECK(cudaGetDeviceCount(&count));
return count;
// END count
