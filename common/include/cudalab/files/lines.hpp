// Reads a text file of any size, line by line, however it was saved. The headers in this folder have no CUDA in them:
// they are the given plumbing of the labs that work on files.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace cudalab {

class FileError : public std::runtime_error {
public:
    FileError(const std::string& path, const std::string& problem) : std::runtime_error(path + ": " + problem) {}
    FileError(const std::string& path, std::size_t line, const std::string& problem)
        : FileError(path + ":" + std::to_string(line), problem) {}

    // For a system call that has just failed.
    static FileError cannot(const char* verb, const std::string& path) {
        const char* reason = std::strerror(errno);
        return {path, std::string("cannot ") + verb + " it: " + reason};
    }
};

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

inline bool skipPrefix(std::string_view& text, std::string_view prefix) {
    if (text.substr(0, prefix.size()) != prefix) return false;
    text.remove_prefix(prefix.size());
    return true;
}

inline std::string_view trimmed(std::string_view text) {
    while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
    while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
    return text;
}

class LineReader {
public:
    LineReader(std::string path, std::size_t longestLine)
        : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")), longestLine_(longestLine) {
        if (!file_) throw FileError::cannot("read", path_);
    }

    const std::string& path() const { return path_; }
    std::size_t lineNumber() const { return lineNumber_; }  // of the line that next() last gave

    // The next line that is not blank, trimmed. It lasts until the next call, and is empty at the end of the file.
    std::string_view next() {
        for (;;) {
            std::size_t length = unread().find('\n');
            while (length == std::string_view::npos) {
                const std::size_t searched = unread().size();
                if (!refill()) return {};
                length = unread().find('\n', searched);
            }
            std::string_view line = trimmed(unread().substr(0, length));
            start_ += length + 1;
            ++lineNumber_;
            if (skipPrefix(line, "\xEF\xBB\xBF")) line = trimmed(line);  // a byte order mark
            if (!line.empty()) return line;
        }
    }

private:
    static constexpr std::size_t blockBytes = 1 << 18;

    std::string_view unread() const { return {buffer_.data() + start_, end_ - start_}; }

    // A block ends anywhere, so the unfinished line is kept, and the next block goes after it.
    bool refill() {
        const std::size_t kept = unread().size();
        if (kept > longestLine_) {
            const std::string limit = std::to_string(longestLine_ >> 20) + " MiB";
            throw FileError(path_, lineNumber_ + 1, "this line is longer than the limit of " + limit);
        }
        if (start_ > 0) std::memmove(buffer_.data(), unread().data(), kept);
        buffer_.resize(std::max(buffer_.size(), kept + blockBytes));
        start_ = 0;
        end_ = kept + std::fread(&buffer_[kept], 1, blockBytes, file_.get());
        if (std::ferror(file_.get()) != 0) throw FileError::cannot("read", path_);
        unifyLineEnds(kept);
        if (end_ == kept && kept > 0) buffer_[end_++] = '\n';  // the last line had no end
        return end_ > 0;
    }

    // Lines end in LF, CR or CRLF. Each CR becomes an LF, and the LF after it a space.
    void unifyLineEnds(std::size_t from) {
        if (!afterReturn_ && unread().find('\r', from) == std::string_view::npos) return;
        for (std::size_t i = from; i < end_; ++i) {
            if (afterReturn_ && buffer_[i] == '\n') buffer_[i] = ' ';
            afterReturn_ = buffer_[i] == '\r';
            if (afterReturn_) buffer_[i] = '\n';
        }
    }

    std::string path_;
    File file_;
    std::size_t longestLine_;
    std::string buffer_;
    std::size_t start_ = 0;
    std::size_t end_ = 0;
    std::size_t lineNumber_ = 0;
    bool afterReturn_ = false;
};

}  // namespace cudalab
