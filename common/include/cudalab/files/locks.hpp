// Empty files in the current folder, by which one program tells another that something is ready.
#pragma once

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <tuple>

#include "lines.hpp"

namespace cudalab {

inline bool fileExists(const char* path) { return access(path, F_OK) == 0; }

inline void createLock(const char* path) {
    if (!File(std::fopen(path, "w"))) throw FileError::cannot("create", path);
}

inline void removeIfPresent(const char* path) {
    if (unlink(path) != 0 && errno != ENOENT) throw FileError::cannot("remove", path);
}

// Returns once the file exists. It sleeps up to `seconds` between looks, and a new file in the folder wakes it early,
// except on a network's disk, which sends no such news.
inline void waitForLock(const char* path, double seconds) {
    if (fileExists(path)) return;
    pollfd news{inotify_init1(IN_CLOEXEC), POLLIN, 0};
    inotify_add_watch(news.fd, ".", IN_CREATE | IN_MOVED_TO);
    const int milliseconds = static_cast<int>(std::clamp(seconds * 1000, 1.0, 1e9));
    while (!fileExists(path)) {
        char events[4096];
        if (poll(&news, 1, milliseconds) > 0) std::ignore = read(news.fd, events, sizeof events);
    }
    close(news.fd);
}

}  // namespace cudalab
