// The libFuzzer entry of the message decoder and all that is behind it:
//
//   CXX=clang++ CXXFLAGS=-fsanitize=fuzzer-no-link,address,undefined cmake -B build/fuzz
//   cmake --build build/fuzz --target message_fuzzer && build/fuzz/emulator/device/message_fuzzer -max_total_time=60
#include "tests/device/fuzz/target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    cudalab::device::converse({data, size});
    return 0;
}
