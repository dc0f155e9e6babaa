// The C library's tmpfile ignores TMPDIR and writes to /tmp, which the sandbox forbids. This one takes its place.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

extern "C" [[gnu::visibility("default")]] FILE* tmpfile() {
    const char* folder = std::getenv("TMPDIR");
    std::string name = std::string(folder != nullptr ? folder : P_tmpdir) + "/tmpfile-XXXXXX";
    const int file = mkstemp(name.data());
    if (file < 0) return nullptr;
    unlink(name.c_str());
    return fdopen(file, "w+b");
}
