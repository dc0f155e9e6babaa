// Tells the grader where the program was when it crashed, or when the grader stopped it for taking too long.
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>

#include "channel.hpp"

namespace cudalab_harness {
namespace {

int reportSocket = -1;
uintptr_t executableStart = 0;

void reportAndDie(int signal) {
    constexpr int faultingFrame = 2;  // after this handler and the kernel's trampoline
    constexpr uintptr_t largestExecutable = 1U << 30;
    std::array<void*, 48> frames{};
    const int depth = backtrace(frames.data(), frames.size());

    std::array<char, 1024> text{};
    int size = std::snprintf(text.data(), text.size(), "\n{\"stack\": [0");
    for (int i = faultingFrame; i < depth; ++i) {
        // A return address lies just past its call, perhaps on the next line.
        const uintptr_t offset = reinterpret_cast<uintptr_t>(frames[i]) - executableStart - (i > faultingFrame ? 1 : 0);
        if (offset < largestExecutable) size += std::snprintf(&text[size], text.size() - size, ",%zu", offset);
    }
    size += std::snprintf(&text[size], text.size() - size, "]}\n");
    [[maybe_unused]] const ssize_t written = write(reportSocket, text.data(), size);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

// Runs before the executable's constructors, so the emulator's own handler comes later and passes on what is not its.
[[gnu::constructor]] void watchForCrashes() {
    reportSocket = graderSocket();
    if (reportSocket < 0) return;
    dl_iterate_phdr(
        [](dl_phdr_info* first, size_t, void*) {
            executableStart = first->dlpi_addr;
            return 1;
        },
        nullptr);
    void* frame = nullptr;
    backtrace(&frame, 1);  // the first call loads a library, which a handler must not do

    static std::array<char, 1 << 17> spareStack;  // endless recursion leaves none
    const stack_t stack{.ss_sp = spareStack.data(), .ss_flags = 0, .ss_size = spareStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_handler = reportAndDie;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGXCPU}) {
        sigaction(signal, &action, nullptr);
    }
}

}  // namespace
}  // namespace cudalab_harness
