// The two conversations of the device process. docs/device-protocol.md describes them.
#pragma once

#include <mutex>
#include <optional>

#include "device/runtime.hpp"

namespace cudalab::device {

class Server {
public:
    // Waits for the grader's `start`. False if it does not come.
    bool start(int controlSocket);
    // Each returns when its peer has gone. They run side by side.
    void serveGrader(int controlSocket);
    void serveClient(int clientSocket);

private:
    bool obey(int controlSocket);

    std::mutex mutex_;
    std::optional<Runtime> runtime_;
};

}  // namespace cudalab::device
