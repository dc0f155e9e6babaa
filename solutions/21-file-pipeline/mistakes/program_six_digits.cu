// Patch on the reference: %g prints six digits, and a float can need nine.
// fails: program (digits-lost)
// passes: kernel, memory, free, compute

// replace: cudalab::writeCsvLine("output_a.csv"
// with: writeSixDigits("output_a.csv"

void writeSixDigits(const char* path, const float* values, int n) {
    cudalab::OutputFile file(path);
    for (int i = 0; i < n; ++i) {
        char text[32];
        std::snprintf(text, sizeof text, "%g%c", values[i], i + 1 < n ? ',' : '\n');
        file.write(text);
    }
    file.commit();
}
