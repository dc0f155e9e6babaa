// A file that appears whole or not at all.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "lines.hpp"

namespace cudalab {

// The text goes to a draft beside the file, and commit() renames the draft, which is one indivisible step. Until then,
// and for good if an exception comes first, a file of that name stays as it was.
class OutputFile {
public:
    explicit OutputFile(std::string path) : path_(std::move(path)) {
        struct stat old {};
        const bool exists = stat(path_.c_str(), &old) == 0;
        if (path_ == "/dev/stdout") {
            file_.reset(fdopen(dup(STDOUT_FILENO), "wb"));
        } else if (exists && !S_ISREG(old.st_mode)) {  // a pipe or a device cannot be replaced
            file_.reset(std::fopen(path_.c_str(), "ab"));
        } else if (!exists || access(path_.c_str(), W_OK) == 0) {
            char behindLinks[PATH_MAX];
            target_ = realpath(path_.c_str(), behindLinks) != nullptr ? behindLinks : path_;
            int number = 0;  // another writer, or one that was killed, may have a draft here too
            do {
                draft_ = target_ + ".draft-" + std::to_string(++number);
                file_.reset(std::fopen(draft_.c_str(), "wbx"));
            } while (!file_ && errno == EEXIST);
            if (file_ && exists) fchmod(fileno(file_.get()), old.st_mode);
        }
        if (!file_) throw FileError::cannot("write", path_);
    }

    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    ~OutputFile() {
        if (!draft_.empty()) std::remove(draft_.c_str());
    }

    void write(std::string_view text) {
        if (std::fwrite(text.data(), 1, text.size(), file_.get()) < text.size())
            throw FileError::cannot("write", path_);
    }

    void commit() {
        if (std::fclose(file_.release()) != 0) throw FileError::cannot("write", path_);
        if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) {
            throw FileError::cannot("replace", path_);
        }
        draft_.clear();
    }

private:
    std::string path_;
    std::string target_;
    std::string draft_;
    File file_;
};

}  // namespace cudalab
