// Patch on the reference: the unit is wrong.
// fails: timing (wrong-time)
// passes: kernel, launch, validation, report, speed

// BEGIN timing
cudalab::EventTimer timer;
timer.start();
launchVecAdd(a, b, c, n);
return timer.stop() / 1000;
// END timing
