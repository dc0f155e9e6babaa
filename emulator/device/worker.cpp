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
    {
        const std::lock_guard lock(mutex_);
        jobs_.push_back({sequence, std::move(job), pauses});
    }
    posted_.notify_one();
}

bool Worker::reach(uint64_t sequence) {
    std::unique_lock lock(mutex_);
    const auto reached = [&] { return jobs_.empty() || jobs_.front().sequence > sequence; };
    awaited_ = sequence;
    progressed_.wait(lock, [&] { return resting() || reached(); });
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

void Worker::loop() {
    std::unique_lock lock(mutex_);
    for (;;) {
        posted_.wait(lock, [this] { return stopping_ || !resting(); });
        if (stopping_) return;
        std::function<void()> job = std::move(jobs_.front().run);
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
        const uint64_t finished = jobs_.front().sequence;
        jobs_.pop_front();
        if (resting() || finished == awaited_) progressed_.notify_one();
    }
}

}  // namespace cudalab::device
