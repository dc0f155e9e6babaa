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
#include <vector>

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

// Whole lines of a file, each with its LF.
struct Lines {
    std::string_view text;
    std::size_t number = 0;  // of the line before these, and so of the one that next() last gave

    // Removes the next line that is not blank, and returns it trimmed. It is empty if there is none.
    std::string_view next() {
        while (!text.empty()) {
            const std::size_t length = text.find('\n');
            std::string_view line = trimmed({text.data(), length});
            text.remove_prefix(length + 1);
            ++number;
            if (skipPrefix(line, "\xEF\xBB\xBF")) line = trimmed(line);  // a byte order mark
            if (!line.empty()) return line;
        }
        return {};
    }
};

class LineReader {
public:
    LineReader(std::string path, std::size_t longestLine)
        : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")), longestLine_(longestLine) {
        if (!file_) throw FileError::cannot("read", path_);
    }

    const std::string& path() const { return path_; }

    // How many lines, not counting blank ones, can be had now. It is 0 only at the end of the file.
    std::size_t ready() {
        while (taken_ + 1 == marks_.size() && refill()) {
        }
        return marks_.size() - taken_ - 1;
    }

    // That many of the ready lines. They last until the next call of ready().
    Lines peek(std::size_t count) const {
        const Mark& from = marks_[taken_];
        return {{buffer_.data() + from.offset, marks_[taken_ + count].offset - from.offset}, from.linesBefore};
    }

    Lines take(std::size_t count) {
        const Lines lines = peek(count);
        taken_ += count;
        return lines;
    }

private:
    static constexpr std::size_t blockBytes = 1 << 19;

    struct Mark {
        std::size_t offset;
        std::size_t linesBefore;
    };

    // A block ends anywhere, so the unfinished line is kept, and the next block goes after it.
    bool refill() {
        const std::size_t kept = end_ - unfinished_.offset;
        if (kept > longestLine_) {
            const std::string limit = std::to_string(longestLine_ >> 20) + " MiB";
            throw FileError(path_, unfinished_.linesBefore + 1, "this line is longer than the limit of " + limit);
        }
        if (unfinished_.offset > 0) std::memmove(buffer_.data(), &buffer_[unfinished_.offset], kept);
        unfinished_.offset = 0;
        buffer_.resize(std::max(buffer_.size(), kept + blockBytes));
        end_ = kept + std::fread(&buffer_[kept], 1, blockBytes, file_.get());
        if (std::ferror(file_.get()) != 0) throw FileError::cannot("read", path_);
        unifyLineEnds(kept);
        if (end_ == kept && kept > 0) buffer_[end_++] = '\n';  // the last line had no end
        markLines(kept);
        return end_ > 0;
    }

    // Every byte of a file passes here on one thread, so it looks no further into a line than it must.
    void markLines(std::size_t from) {
        const std::string_view text(buffer_.data(), end_);
        marks_.assign(1, unfinished_);
        taken_ = 0;
        auto [start, number] = unfinished_;
        for (std::size_t end = text.find('\n', from); end != text.npos; end = text.find('\n', start)) {
            while (isBlank(text[start])) ++start;
            const bool isPlain = text[start] > ' ' && text[start] <= '~';
            ++number;
            if (isPlain || !Lines{text.substr(start, end + 1 - start)}.next().empty()) {
                marks_.push_back({end + 1, number});
            }
            start = end + 1;
        }
        unfinished_ = {start, number};
    }

    // Lines end in LF, CR or CRLF. Each CR becomes an LF, and the LF after it a space.
    void unifyLineEnds(std::size_t from) {
        if (!afterReturn_ && std::memchr(&buffer_[from], '\r', end_ - from) == nullptr) return;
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
    std::size_t end_ = 0;
    Mark unfinished_{};                // where the block's last, unfinished line starts
    std::vector<Mark> marks_{{0, 0}};  // the block's start, and the end of each line that is not blank
    std::size_t taken_ = 0;
    bool afterReturn_ = false;
};

}  // namespace cudalab
