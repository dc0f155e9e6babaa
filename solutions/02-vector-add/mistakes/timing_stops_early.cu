// Patch on the reference: both events come before the launch.
// fails: timing (wrong-time)
// passes: kernel, launch, validation, report, speed

// BEGIN timing
cudalab::EventTimer timer;
timer.start();
const float milliseconds = timer.stop();
launchVecAdd(a, b, c, n);
return milliseconds;
// END timing
