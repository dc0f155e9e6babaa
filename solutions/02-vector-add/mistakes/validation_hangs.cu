// Patch on the reference: the loop never advances.
// fails: validation (timeout)
// passes: kernel, launch, timing, report, speed

// BEGIN validation
for (int i = 0; i < n;) {
    if (c[i] != a[i] + b[i]) return false;
}
return true;
// END validation
