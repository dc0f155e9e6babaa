#include "warden.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "usage.hpp"

namespace cudalab::launcher {
namespace {

constexpr int64_t tickMilliseconds = 20;
constexpr int64_t longestGapMilliseconds = 1000;  // in a longer one we were suspended, and the child with us
constexpr int64_t lastWordsMilliseconds = 100;

// From the grader.
struct Request {
    int64_t signal;       // to send to the child, or 0
    int64_t memoryBytes;  // the new limit, or 0
};

int64_t milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

// The child stays a zombie, so that its group's id cannot pass to a stranger.
bool hasEnded(pid_t child) {
    siginfo_t info{};
    return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

class Warden {
public:
    Warden(const Orders& orders, pid_t child, int process, int scratch)
        : orders_(orders), child_(child), process_(process), scratch_(scratch) {}

    void watch() {
        const pid_t grader = getppid();
        int64_t lastLook = milliseconds();
        int64_t age = 0;
        // A copy of the socket, in a process that the grader forked, would hide its end.
        while (!hasEnded(child_) && serveGrader(most_.memoryBytes > 0 ? tickMilliseconds : 500) &&
               getppid() == grader) {
            if (milliseconds() - lastLook < tickMilliseconds) continue;
            age += std::min(milliseconds() - lastLook, longestGapMilliseconds);
            lastLook = milliseconds();
            if (const char* limit = exceeded(age)) {
                orders_.tell(limit);
                kill(child_, SIGXCPU);  // the harness answers with where it was
                while (!hasEnded(child_) && milliseconds() - lastLook < lastWordsMilliseconds && serveGrader(1)) {
                }
                return;
            }
        }
    }

private:
    // Sleeps until a request, the child's end or the time. False once the grader has hung up.
    bool serveGrader(int64_t waitMilliseconds) {
        pollfd control{orders_.control(), POLLIN, 0};
        const timespec wait{0, waitMilliseconds * 1'000'000};
        sigset_t none;
        sigemptyset(&none);
        if (ppoll(&control, 1, &wait, &none) <= 0) return true;
        Request request{};
        if (read(control.fd, &request, sizeof request) != sizeof request) return false;
        if (request.signal != 0) kill(child_, static_cast<int>(request.signal));
        if (request.memoryBytes != 0) most_.memoryBytes = request.memoryBytes;
        return true;
    }

    // The name of a limit, or null.
    [[nodiscard]] const char* exceeded(int64_t ageMilliseconds) const {
        const auto isOver = [](int64_t used, int64_t most) { return most > 0 && used > most; };
        if (isOver(ageMilliseconds / 1000, orders_.number("wall_seconds"))) return "wall_seconds";
        if (most_.memoryBytes == 0) return nullptr;
        const Usage used = measure(process_, scratch_, most_.diskBytes);
        if (isOver(used.threads, most_.threads)) return "threads";
        if (isOver(used.diskBytes, most_.diskBytes)) return "disk_bytes";
        return isOver(used.memoryBytes, most_.memoryBytes) ? "memory_bytes" : nullptr;
    }

    const Orders& orders_;
    pid_t child_;
    int process_;
    int scratch_;
    Usage most_{orders_.number("memory_bytes"), orders_.number("threads"), orders_.number("disk_bytes")};
};

}  // namespace

int watchOver(const Orders& orders, pid_t child, int process, int scratch) {
    // SIGCHLD gets through only while we sleep, so it is never missed.
    sigset_t childEnded;
    sigemptyset(&childEnded);
    sigaddset(&childEnded, SIGCHLD);
    sigprocmask(SIG_BLOCK, &childEnded, nullptr);
    std::signal(SIGCHLD, [](int) {});
    Warden(orders, child, process, scratch).watch();

    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    while (waitpid(-child, nullptr, 0) > 0) {
    }
    // It may have filled its folder and ended between two looks.
    const int64_t mostDisk = orders.number("disk_bytes");
    if (mostDisk > 0 && measure(process, scratch, mostDisk).diskBytes > mostDisk) orders.tell("disk_bytes");
    return status;
}

}  // namespace cudalab::launcher
