// Patch on the reference: it ends the program, where it should return.
// fails: report (early-exit)
// passes: kernel, launch, timing, validation, speed

// BEGIN report
std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
std::exit(valid ? 0 : 1);
// END report
