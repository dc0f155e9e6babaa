// The launcher's command line: NAME VALUE pairs, then "--" and the command. cudalab/sandbox/launch.py writes it.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cudalab::launcher {

class Orders {
public:
    explicit Orders(char** words) : pairs_(words), end_(words) {
        while (end_[0] != nullptr && end_[1] != nullptr && std::strcmp(end_[0], "--") != 0) end_ += 2;
    }

    [[nodiscard]] bool hasCommand() const { return end_[0] != nullptr && end_[1] != nullptr; }
    [[nodiscard]] char** command() const { return end_ + 1; }

    template <typename Use>
    void each(const char* name, Use use) const {
        for (char** pair = pairs_; pair != end_; pair += 2)
            if (std::strcmp(pair[0], name) == 0) use(pair[1]);
    }

    // Null if it is not given.
    [[nodiscard]] const char* text(const char* name) const {
        const char* found = nullptr;
        each(name, [&](const char* value) { found = value; });
        return found;
    }

    // 0 if it is not given.
    [[nodiscard]] int64_t number(const char* name) const {
        const char* found = text(name);
        return found != nullptr ? std::strtoll(found, nullptr, 10) : 0;
    }

    // The socket to the grader. Each message is one packet.
    [[nodiscard]] int control() const { return static_cast<int>(number("control")); }

    void tell(const char* message) const { send(control(), message, std::strlen(message), MSG_NOSIGNAL); }

    // Passes a system call's result on. After a failure nothing runs, and the grader hears why.
    long must(long result, const char* what) const {
        if (result >= 0) return result;
        char message[1024];
        std::snprintf(message, sizeof message, "%s: %s", what, std::strerror(errno));
        tell(message);
        _exit(EXIT_FAILURE);
    }

private:
    char** pairs_;
    char** end_;
};

}  // namespace cudalab::launcher
