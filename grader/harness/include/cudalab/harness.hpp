// What passes between a lab's exports and the harness. Every check compiles it, so it includes nothing.
#pragma once

namespace cudalab_harness {

// An argument or a result. An address is an integer.
struct Value {
    enum class Kind { none, boolean, integer, natural, real, bytes };
    static constexpr unsigned capacity = 1024;

    Kind kind = Kind::none;
    long long integer = 0;
    double real = 0;
    unsigned size = 0;
    unsigned char bytes[capacity] = {};  // a struct
};

struct Shape {
    unsigned grid[3] = {1, 1, 1};
    unsigned block[3] = {1, 1, 1};
    unsigned sharedBytes = 0;
};

// Thrown in place of a function that the submission lacks.
struct MissingFunction {};

using Invoke = void (*)(const Value* arguments, const Shape& shape, Value& result);

#pragma GCC visibility push(default)
bool addExport(const char* name, unsigned parameterCount, Invoke invoke);

// Answers the grader's requests, or runs the submission's own main, which may be null.
int start(int argc, char** argv, int (*submissionMain)(int, char**));
#pragma GCC visibility pop

}  // namespace cudalab_harness
