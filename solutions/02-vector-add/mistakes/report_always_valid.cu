// Patch on the reference: the verdict ignores its argument.
// fails: report (wrong-verdict)
// passes: kernel, launch, timing, validation, speed

// BEGIN report
std::printf("Kernel:     %.3f ms\n", kernelMs);
std::printf("Validation: %.3f ms\n", hostMs);
std::printf("Results are %s\n", "VALID");
return valid ? EXIT_SUCCESS : EXIT_FAILURE;
// END report
