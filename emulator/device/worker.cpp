#include "device/worker.hpp"

#include <algorithm>

namespace cudalab::device {

Worker::Worker() : thread_([this] { loop(); }) {}

Worker::~Worker() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    posted_.notify_one();
    thread_.join();
}

void Worker::post(uint64_t sequence, std::function<void()> job, bool pauses) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back({sequence, std::move(job), pauses});
    if (asleep_) posted_.notify_one();
}

bool Worker::reach(uint64_t sequence) {
    std::unique_lock lock(mutex_);
    const auto reached = [&] { return jobs_.empty() || jobs_.front().sequence > sequence; };
    helped_ = true;
    while (!reached() && !resting()) {
        if (running_)
            progressed_.wait(lock);
        else
            runFirst(lock);
    }
    helped_ = false;
    if (asleep_ && !resting()) posted_.notify_one();
    return reached();
}

void Worker::settle() { static_cast<void>(reach(UINT64_MAX)); }

void Worker::resume() {
    {
        const std::lock_guard lock(mutex_);
        if (const auto job = std::ranges::find_if(jobs_, &Job::pauses); job != jobs_.end()) job->pauses = false;
    }
    posted_.notify_one();
}

void Worker::runFirst(std::unique_lock<std::mutex>& lock) {
    running_ = true;
    std::function<void()> job = std::move(jobs_.front().run);
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    jobs_.pop_front();
    running_ = false;
    progressed_.notify_one();
}

// Waking a thread costs more than a small kernel does. So after work the worker looks again by itself, a moment later,
// and a caller that waits runs the jobs on its own thread.
void Worker::loop() {
    constexpr std::chrono::milliseconds moment(1);
    std::unique_lock lock(mutex_);
    const auto hasTurn = [this] { return !resting() && !helped_; };
    while (!stopping_) {
        if (hasTurn()) {
            runFirst(lock);
            continue;
        }
        posted_.wait_for(lock, moment);
        asleep_ = !hasTurn() && !stopping_;
        if (asleep_) posted_.wait(lock);
        asleep_ = false;
    }
}

}  // namespace cudalab::device
