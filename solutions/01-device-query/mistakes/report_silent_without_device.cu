// Patch on the reference: with no device, it prints nothing and claims success.
// fails: report (silent)
// passes: count, properties, memory, shape

// BEGIN report
for (int device = 0; device < count; ++device) printDevice(device);
return 0;
// END report
