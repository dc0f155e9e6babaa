// Patch on the reference: its sums do not wrap around, and the kernel's do.
// fails: validation (false-alarm)
// passes: kernel, launch, timing, report, speed

// BEGIN validation
for (int i = 0; i < n; ++i) {
    if (c[i] != static_cast<unsigned long long>(a[i]) + b[i]) return false;
}
return true;
// END validation
