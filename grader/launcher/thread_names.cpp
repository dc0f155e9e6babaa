// Preloaded in the jail, which has no /proc. NVIDIA's driver starts only if it can write its threads' names there.
#include <dlfcn.h>

#include <cstdio>
#include <string_view>

extern "C" FILE* fopen(const char* path, const char* mode) {
    const bool isOfThread = path != nullptr && std::string_view(path).starts_with("/proc/self/task/");
    return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"))(isOfThread ? "/dev/null" : path, mode);
}

extern "C" FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }
