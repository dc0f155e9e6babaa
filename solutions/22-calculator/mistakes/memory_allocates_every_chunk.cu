// Patch on the reference: the device's buffer is allocated and freed inside the loop.
// fails: memory (allocates-every-chunk)
// passes: fold, map, chunks, files

// replace: cudalab::DeviceBuffer<double> deviceValues(values.size());
// with:
// replace: deviceValues.copyFrom(
// with: cudalab::DeviceBuffer<double> deviceValues(count); deviceValues.copyFrom(
