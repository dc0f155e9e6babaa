// Patch on the reference: true is 1, which a shell takes for failure.
// fails: report (wrong-status)
// passes: kernel, launch, timing, validation, speed

// BEGIN report
std::printf("Kernel:     %.3f ms\n", kernelMs);
std::printf("Validation: %.3f ms\n", hostMs);
std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
return valid;
// END report
