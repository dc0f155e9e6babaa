// cudalab-device CONTROL_FD CLIENT_FD
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <thread>

#include "device/server.hpp"

namespace {

// Does not return if this processor can run the build with wider vectors.
void switchToWiderBuild([[maybe_unused]] char** arguments) {
#ifdef CUDALAB_WIDER_BUILD
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        execv(std::filesystem::path(arguments[0]).replace_filename(CUDALAB_WIDER_BUILD).c_str(), arguments);
#endif
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::cerr << "usage: cudalab-device CONTROL_FD CLIENT_FD\nIt is started by cudalab, not by hand.\n";
        return 2;
    }
    switchToWiderBuild(arguments);
    const auto control = static_cast<int>(std::strtol(arguments[1], nullptr, 10));
    const auto client = static_cast<int>(std::strtol(arguments[2], nullptr, 10));
    std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for the program; the grader still wants its report

    // The grader's end closes however the grader ends, and then nothing here is worth finishing.
    std::thread([control] {
        for (pollfd hangUp{control, POLLRDHUP, 0}; poll(&hangUp, 1, -1) < 1;) {
        }
        _exit(0);
    }).detach();

    static cudalab::device::Server server;
    if (!server.start(control)) _exit(1);
    std::thread([client] { server.serveClient(client); }).detach();
    server.serveGrader(control);
    _exit(0);
}
