// Patch on the reference: it prints without end.
// fails: report (endless-output)
// passes: kernel, launch, timing, validation, speed

// BEGIN report
for (;;) std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
// END report
