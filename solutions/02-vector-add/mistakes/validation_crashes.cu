// Patch on the reference: it reads through a null pointer.
// fails: validation (crash)
// passes: kernel, launch, timing, report, speed
// says: return *nowhere

// BEGIN validation
const volatile unsigned* nowhere = nullptr;
return *nowhere == c[0];
// END validation
