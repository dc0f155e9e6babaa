// A calculator for files of numbers that may be larger than memory. Each row of the input gives one line of `out`.
//
// usage: calculator add|mul file1 [file2] out
//        calculator div file1 file2 out
//        calculator exp|sin|cos|tan file1 out
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/files/output.hpp>
#include <cudalab/files/table.hpp>
#include <string>
#include <vector>

enum class Verb { add, mul, div, exp, sin, cos, tan };

// Whether a verb is foldRows's. The others are mapValues's.
constexpr bool folds(Verb verb) { return verb == Verb::add || verb == Verb::mul || verb == Verb::div; }

// The most values that a chunk may hold, which is 1 MiB. A row that is wider than this is a chunk by itself.
constexpr int chunkValues = 1 << 17;

// Folds each row from left to right: results[r] = table[r][0] + table[r][1] + ..., and likewise with * for mul and
// / for div. The table lies row after row. It must be right for any 1-D launch with at least `rows` threads.
__global__ void foldRows(Verb verb, const double* table, int rows, int columns, double* results) {
    // TODO(fold): find this thread's row, and fold it if there is one.
}

// Sets results[i] to the exp, sin, cos or tan of values[i]. It must be right for any 1-D launch of at least n threads.
__global__ void mapValues(Verb verb, const double* values, int n, double* results) {
    // TODO(map): find this thread's value, and apply the verb to it if there is one.
}

// Given: appends `count` results, which are in host memory, to the output.
void writeResults(cudalab::OutputFile& output, const double* results, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        cudalab::appendSixDecimals(text, results[i]);
        text += '\n';
    }
    output.write(text);
}

// Sends the whole table through the device, chunk by chunk, and writes one result for each row.
//
//   input.columns()             is how many values a row has, in all the files together. It is at least 1.
//   input.read(values, count)   stores the next `count` values in host memory, and returns how many there were: fewer
//                               at the end, and then 0. It counts values, and does not care where a row ends.
void calculate(Verb verb, cudalab::Table& input, cudalab::OutputFile& output) {
    // TODO(chunks): allocate once. Then for each chunk: read, copy in, launch, copy out and call writeResults.
    throw std::logic_error("calculate is not written yet");
}

// The rest of the program is given.

struct Usage {
    const char* name;
    Verb verb;
    int fewestInputs;
    int mostInputs;
};

constexpr Usage usages[] = {{"add", Verb::add, 1, 2}, {"mul", Verb::mul, 1, 2}, {"div", Verb::div, 2, 2},
                            {"exp", Verb::exp, 1, 1}, {"sin", Verb::sin, 1, 1}, {"cos", Verb::cos, 1, 1},
                            {"tan", Verb::tan, 1, 1}};

int main(int argc, char** argv) {
    const int inputs = argc - 3;
    const Usage* usage = std::find_if(std::begin(usages), std::end(usages), [&](const Usage& known) {
        return inputs >= known.fewestInputs && inputs <= known.mostInputs && std::string(argv[1]) == known.name;
    });
    if (usage == std::end(usages)) {
        std::fputs(
            "usage: calculator add|mul file1 [file2] out\n"
            "       calculator div file1 file2 out\n"
            "       calculator exp|sin|cos|tan file1 out\n",
            stderr);
        return 2;
    }
    try {
        cudalab::Table input(std::vector<std::string>(argv + 2, argv + 2 + inputs));
        if (usage->verb != Verb::add && usage->verb != Verb::mul) input.requireOneColumnEach(usage->name);
        cudalab::OutputFile output(argv[argc - 1]);
        if (input.columns() > 0) calculate(usage->verb, input, output);
        output.commit();  // only now does an old file of that name give way
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
