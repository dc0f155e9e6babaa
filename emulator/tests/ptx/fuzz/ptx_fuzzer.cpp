// The libFuzzer entry of the PTX front end. From emulator/, with some .ptx and .fatbin files in seeds/:
//
//   clang++ -std=c++20 -O1 -g -I. -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
//           ptx/*.cpp tests/ptx/fuzz/ptx_fuzzer.cpp -o ptx_fuzzer && ./ptx_fuzzer -max_total_time=60 seeds
#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    cudalab::ptx::readAnything({reinterpret_cast<const char*>(data), size});
    return 0;
}
