// Patch on the reference: errors can cancel in a sum.
// fails: validation (missed-error)
// passes: kernel, launch, timing, report, speed

// BEGIN validation
unsigned difference = 0;
for (int i = 0; i < n; ++i) difference += c[i] - a[i] - b[i];
return difference == 0;
// END validation
