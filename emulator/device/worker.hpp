// The thread that does the device's work, in order of submission. One thread at a time may use it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace cudalab::device {

class Worker {
public:
    Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    // Sequences rise. With `pauses`, the worker stops before the job until it is resumed.
    void post(uint64_t sequence, std::function<void()> job, bool pauses = false);
    // Waits until the job has run. False if the worker has paused before that.
    [[nodiscard]] bool reach(uint64_t sequence);
    // Waits until the worker is idle or paused. The caller may then use what the jobs use.
    void settle();
    // Ends the oldest pause, whether or not the worker has come to it.
    void resume();

private:
    struct Job {
        uint64_t sequence = 0;
        std::function<void()> run;
        bool pauses = false;
    };

    void loop();
    void runFirst(std::unique_lock<std::mutex>& lock);
    [[nodiscard]] bool resting() const { return jobs_.empty() || jobs_.front().pauses; }

    std::mutex mutex_;
    std::condition_variable posted_;
    std::condition_variable progressed_;
    std::deque<Job> jobs_;  // the first stays while it runs
    bool running_ = false;
    bool helped_ = false;  // a caller is in `reach`
    bool asleep_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace cudalab::device
