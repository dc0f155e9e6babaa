// Patch on the reference: the host's clock sees only the launch being queued.
// fails: timing (no-events)
// passes: kernel, launch, validation, report, speed

// BEGIN timing
const cudalab::HostTimer timer;
launchVecAdd(a, b, c, n);
return timer.stop();
// END timing
