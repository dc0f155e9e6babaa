#include "confine.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace cudalab::launcher {
namespace {

// Landlock's interface, from landlock(7). A machine's headers are often older than its kernel.
namespace landlock {
constexpr long createRuleset = 444, addRule = 445, restrictSelf = 446;
constexpr int pathBeneath = 1;
constexpr uint64_t execute = 1 << 0, writeFile = 1 << 1, readFile = 1 << 2, readFolder = 1 << 3, removeFolder = 1 << 4,
                   removeFile = 1 << 5, makeFolder = 1 << 7, makeFile = 1 << 8, refer = 1 << 13, truncate = 1 << 14,
                   deviceIoctl = 1 << 15;
constexpr uint64_t ofFiles = execute | writeFile | readFile | truncate | deviceIoctl;
constexpr uint64_t bindAndConnect = 3, socketsAndSignals = 3;

struct Ruleset {
    uint64_t files, network, scopes;
};
struct [[gnu::packed]] Rule {
    uint64_t rights;
    int32_t descriptor;
};

Ruleset allOfVersion(int64_t version) {
    const uint64_t last = version >= 5 ? deviceIoctl : version >= 3 ? truncate : version == 2 ? refer : refer / 2;
    return {2 * last - 1, version >= 4 ? bindAndConnect : 0, version >= 6 ? socketsAndSignals : 0};
}
}  // namespace landlock

void restrictFiles(const Orders& orders) {
    using namespace landlock;
    const Ruleset handled = allOfVersion(orders.number("landlock"));
    const long ruleset = orders.must(syscall(createRuleset, &handled, sizeof handled, 0), "Landlock");
    const auto allow = [&](const char* name, uint64_t rights) {
        orders.each(name, [&](const char* path) {
            Rule rule{rights & handled.files, open(path, O_PATH | O_CLOEXEC)};
            struct stat status {};
            if (fstat(rule.descriptor, &status) != 0) return;  // what is not there needs no rule
            if (!S_ISDIR(status.st_mode)) rule.rights &= ofFiles;
            orders.must(syscall(addRule, ruleset, pathBeneath, &rule, 0), path);
            close(rule.descriptor);
        });
    };
    constexpr uint64_t reading = readFile | readFolder, writing = reading | writeFile | landlock::truncate;
    allow("read", reading | execute);
    allow("write", writing | deviceIoctl);
    allow("scratch", writing | makeFile | makeFolder | removeFile | removeFolder | refer);
    orders.must(syscall(restrictSelf, ruleset, 0), "Landlock");
}

// The filter is compiled once, with a stand-in where it compares an argument with the process's own id.
void restrictCalls(const Orders& orders, int filterFile) {
    static std::array<sock_filter, BPF_MAXINSNS> code;
    const size_t length = orders.must(read(filterFile, code.data(), sizeof code), "filter") / sizeof(sock_filter);
    const int64_t standIn = orders.number("own_pid");
    for (size_t index = 0; index < length; ++index)
        if (code[index].k == standIn) code[index].k = getpid();
    const sock_fprog program{static_cast<uint16_t>(length), code.data()};
    // Kernels before 5.16 would otherwise turn on a mitigation that slows the process down.
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0)
        orders.must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "seccomp");
}

void limitResources(const Orders& orders) {
    const auto limit = [&](auto resource, rlim_t most, rlim_t grace = 0) {
        rlimit old{};
        if (most == 0 || getrlimit(resource, &old) != 0) return;
        const rlimit lowered{std::min(most, old.rlim_max), std::min(most + grace, old.rlim_max)};
        orders.must(setrlimit(resource, &lowered), "setrlimit");
    };
    limit(RLIMIT_CORE, 1);  // unlike 0, this also keeps a dump from the system's crash reporter
    // SIGXCPU comes first, so that SIGKILL always means a kill from outside.
    limit(RLIMIT_CPU, orders.number("cpu_seconds"), 5);
    limit(RLIMIT_AS, orders.number("address_space_bytes"));
    limit(RLIMIT_FSIZE, orders.number("file_bytes"));
    limit(RLIMIT_NOFILE, orders.number("open_files"));
    // It counts all that a user runs. Twice the limit leaves the warden to say what went wrong.
    if (orders.text("user") != nullptr) limit(RLIMIT_NPROC, 2 * orders.number("threads"));
}

// Where Landlock decides what is opened, root keeps its way through folders such as /root.
void dropCapabilities(const Orders& orders) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    orders.must(syscall(SYS_capget, &header, sets.data()), "capget");
    const uint32_t kept = orders.text("landlock") != nullptr ? sets[0].permitted & (1U << CAP_DAC_OVERRIDE) : 0;
    sets = {{{kept, kept, kept}, {}}};
    orders.must(syscall(SYS_capset, &header, sets.data()), "capset");
    if (kept != 0) orders.must(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0), "capabilities");
}

}  // namespace

void changeIdentity(const Orders& orders) {
    const char* root = orders.text("root");
    if (root != nullptr) orders.must(chroot(root), "chroot");
    orders.must(chdir(orders.text("folder")), orders.text("folder"));
    if (const auto user = static_cast<uid_t>(orders.number("user"))) {
        if (root == nullptr) orders.must(prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP), "securebits");
        orders.must(setgroups(0, nullptr), "setgroups");
        orders.must(setgid(static_cast<gid_t>(orders.number("group"))), "setgid");
        orders.must(setuid(user), "setuid");
    }
    if (root != nullptr || orders.text("landlock") != nullptr) dropCapabilities(orders);
    umask(S_IWGRP | S_IWOTH);
}

void runConfined(const Orders& orders, int filterFile) {
    orders.must(setpgid(0, 0), "setpgid");
    orders.must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
    orders.must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl");
    if (orders.text("landlock") != nullptr) restrictFiles(orders);
    limitResources(orders);
    if (filterFile >= 0) restrictCalls(orders, filterFile);
    orders.must(execvp(orders.command()[0], orders.command()), orders.command()[0]);
    _exit(EXIT_FAILURE);
}

}  // namespace cudalab::launcher
