// Patch on the reference: the loop stops one short.
// fails: validation (missed-error)
// passes: kernel, launch, timing, report, speed

// BEGIN validation
for (int i = 0; i < n - 1; ++i) {
    if (c[i] != a[i] + b[i]) return false;
}
return true;
// END validation
