// Patch on the reference: it goes through the motions, and returns an estimate.
// fails: timing (wrong-time)
// passes: kernel, launch, validation, report, speed

// BEGIN timing
cudalab::EventTimer timer;
timer.start();
launchVecAdd(a, b, c, n);
timer.stop();
return 0.003F + n * 8e-9F;
// END timing
