// cudalab-confine NAME VALUE... -- COMMAND
// Runs a command in the sandbox, and ends as the command did. docs/security.md has the design.
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "confine.hpp"
#include "warden.hpp"

namespace {

using cudalab::launcher::Orders;

// If memory runs out, the kernel should pick the student's process and not the grader.
void volunteerForOomKiller() {
    const int file = open("/proc/self/oom_score_adj", O_WRONLY);
    [[maybe_unused]] const ssize_t written = write(file, "1000", 4);
    close(file);
}

// Returns once the child has called exec, or has said why it cannot.
pid_t startChild(const Orders& orders, int filterFile) {
    auto run = [&] { runConfined(orders, filterFile); };
    const auto enter = [](void* function) {
        (*static_cast<decltype(run)*>(function))();
        return 0;
    };
    alignas(16) static std::array<char, 256 << 10> stack;
    return orders.must(clone(enter, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &run), "clone");
}

int endLike(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(WTERMSIG(status), SIG_DFL);
    kill(getpid(), WTERMSIG(status));
    return EXIT_FAILURE;
}

}  // namespace

int main(int, char** words) {
    const Orders orders(words + 1);
    if (!orders.hasCommand() || orders.text("folder") == nullptr) {
        std::fputs("cudalab-confine is started by cudalab, not by hand.\n", stderr);
        return 2;
    }
    const auto openIfGiven = [&](const char* path) -> int {
        return path != nullptr ? orders.must(open(path, O_RDONLY | O_CLOEXEC), path) : -1;
    };
    // A new root hides these.
    const int processes = openIfGiven("/proc");
    const int scratch = openIfGiven(orders.text("scratch"));
    const int filterFile = openIfGiven(orders.text("filter"));
    orders.must(fcntl(orders.control(), F_SETFD, FD_CLOEXEC), "control");
    volunteerForOomKiller();
    changeIdentity(orders);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = startChild(orders, filterFile);

    std::array<char, 16> name{};
    std::snprintf(name.data(), name.size(), "%d", child);
    // While these are open, the kernel keeps the inodes that Landlock's rules for /proc/self are tied to.
    const int process = openat(processes, name.data(), O_PATH);
    [[maybe_unused]] const int threads = openat(process, "task", O_PATH);
    orders.each("pass", [](const char* number) { close(static_cast<int>(std::strtol(number, nullptr, 10))); });
    orders.tell(name.data());
    return endLike(watchOver(orders, child, process, scratch));
}
