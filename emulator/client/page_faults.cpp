#include "client/page_faults.hpp"

#include <ucontext.h>

#include <csignal>
#include <cstring>

#include "base/spec.hpp"
#include "client/connection.hpp"
#include "client/registered_memory.hpp"

namespace cudalab::client {

using namespace protocol;

namespace {

struct sigaction previousFaultAction;
struct sigaction previousTrapAction;
[[gnu::tls_model("initial-exec")]] thread_local bool stepping = false;

#if defined(__x86_64__)

constexpr bool canStep = true;
uint64_t instructionOf(const mcontext_t& machine) { return machine.gregs[REG_RIP]; }
bool isWrite(const mcontext_t& machine) { return (machine.gregs[REG_ERR] & 2) != 0; }
void trapAfterNextInstruction(mcontext_t& machine, bool on) {
    constexpr greg_t trapFlag = 0x100;
    machine.gregs[REG_EFL] = on ? machine.gregs[REG_EFL] | trapFlag : machine.gregs[REG_EFL] & ~trapFlag;
}

#else

constexpr bool canStep = false;
uint64_t instructionOf(const mcontext_t& machine) { return machine.pc; }
// The kernel appends records to the context. One holds the exception's syndrome, whose bit 6 means "write".
bool isWrite(const mcontext_t& machine) {
    for (const unsigned char* record = machine.__reserved;;) {
        esr_context syndrome{};
        std::memcpy(&syndrome, record, sizeof syndrome);
        if (syndrome.head.magic == ESR_MAGIC) return (syndrome.esr & 0x40) != 0;
        if (syndrome.head.size == 0) return false;
        record += syndrome.head.size;
    }
}
void trapAfterNextInstruction(mcontext_t& /*machine*/, bool /*on*/) {}

#endif

void passOn(int signal, siginfo_t* info, void* context, const struct sigaction& previous) {
    if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
    if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) return previous.sa_handler(signal);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void onFault(int signal, siginfo_t* info, void* context) {
    mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
    Resume resume = Resume::crash;
    if (info->si_code > 0 && !thisThread().inExchange) {
        const HostAccess access{.address = addressOf(info->si_addr),

                                .writes = isWrite(machine),

                                .inLibrary = !isInProgram(instructionOf(machine)),
                                .canStep = canStep};
        resume = static_cast<Resume>(ask(callerOf(""), access).values[0]);
    }
    if (resume == Resume::crash) return passOn(signal, info, context, previousFaultAction);
    if (resume == Resume::oneInstruction) trapAfterNextInstruction(machine, stepping = true);
}

void onTrap(int signal, siginfo_t* info, void* context) {
    if (!stepping) return passOn(signal, info, context, previousTrapAction);
    trapAfterNextInstruction(static_cast<ucontext_t*>(context)->uc_mcontext, stepping = false);
    ask({}, StepDone{});
}

}  // namespace

void catchPageFaults() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        // A stack of its own lets the handler explain an overflow of the program's.
        static std::array<std::byte, 128 << 10> ownStack;
        stack_t stack{};
        if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
            stack = {.ss_sp = ownStack.data(), .ss_size = ownStack.size()};
            sigaltstack(&stack, nullptr);
        }
        deviceTracesCalls();  // makes the connection's object now, since the handler may not allocate
        struct sigaction action {};
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
        action.sa_sigaction = onFault;
        sigaction(SIGSEGV, &action, &previousFaultAction);
        action.sa_sigaction = onTrap;
        sigaction(SIGTRAP, &action, &previousTrapAction);
    });
}

bool mayBeGuarded(const void* bytes, uint64_t size) {
    const uint64_t address = addressOf(bytes);
    const bool isOurs = (address >= spec::firstAddress && address < spec::endAddress) || mayBeRegistered(address, size);
    return isOurs && size > 0 && size <= spec::globalBytes;
}

}  // namespace cudalab::client
