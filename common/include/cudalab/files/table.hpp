// Files with rows of whitespace-separated numbers, read side by side as one table, in bounded memory.
//
//   file 1    file 2      the table, row after row
//   1 2       10          1 2 10 3 4 20
//   3 4       20
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "lines.hpp"
#include "numbers.hpp"

namespace cudalab {

// Whole rows, still as text: for each row, one line of each file.
struct TextRows {
    struct Line {
        std::size_t end;  // in `text`
        std::size_t number;
    };
    std::string text;
    std::vector<Line> lines;
    std::size_t count = 0;
};

// Its functions throw FileError, with the file and the line, for text, ragged rows and unequal row counts.
class Table {
public:
    static constexpr std::size_t longestLine = 16 << 20;

    explicit Table(const std::vector<std::string>& paths) {
        for (const std::string& path : paths) readers_.emplace_back(path, longestLine);
        if (!appendRow(firstRow_)) return;
        for (std::size_t file = 0; file < paths.size(); ++file) {
            const auto width = static_cast<int>(parseLine(firstRow_, file, nullptr, 0));
            sources_.push_back({width, firstRow_.lines[file].number});
            columns_ += width;
        }
    }

    // Of all the files together. It is 0 if they have no rows.
    int columns() const { return columns_; }

    void requireOneColumnEach(const std::string& who) const {
        for (std::size_t file = 0; file < sources_.size(); ++file) {
            if (sources_[file].columns == 1) continue;
            const std::string found = std::to_string(sources_[file].columns);
            throw FileError(readers_[file].path(), sources_[file].firstLine,
                            who + " takes one column, and this row has " + found);
        }
    }

    // Stores the table's next `count` values, and returns how many there were: fewer only at the end, and then 0.
    // It goes on from where the last call stopped, even in the middle of a row.
    std::size_t read(double* values, std::size_t count) {
        constexpr std::size_t valuesAtATime = 4096;
        std::size_t done = 0;
        while (done < count && columns_ > 0) {
            if (handedOut_ == parsed_.size()) {
                takeRows(valuesAtATime / columns_ + 1, rows_);
                parsed_.resize(rows_.count * columns_);
                handedOut_ = 0;
                if (rows_.count == 0) break;
                parse(rows_, parsed_.data());
            }
            const std::size_t part = std::min(count - done, parsed_.size() - handedOut_);
            std::copy_n(&parsed_[handedOut_], part, values + done);
            handedOut_ += part;
            done += part;
        }
        return done;
    }

    // These are the two halves of read(), for use in its place. Threads must take turns at the quick one, takeRows(),
    // which gives no rows only at the end. Any number of them may parse() at once.
    void takeRows(std::size_t most, TextRows& rows) {
        constexpr std::size_t enoughText = 2 << 20;
        rows.text.clear();
        rows.lines.clear();
        rows.count = 0;
        if (firstRow_.count > 0) std::swap(rows, firstRow_);
        while (rows.count < most && rows.text.size() < enoughText && appendRow(rows)) {
        }
    }

    void parse(const TextRows& rows, double* values) const {
        for (std::size_t line = 0; line < rows.lines.size();) {
            for (const Source& source : sources_) {
                const std::size_t found = parseLine(rows, line, values, source.columns);
                if (found != static_cast<std::size_t>(source.columns)) {
                    fail(rows, line,
                         "this row has " + std::to_string(found) + (found == 1 ? " column" : " columns") +
                             ", but the one on line " + std::to_string(source.firstLine) + " has " +
                             std::to_string(source.columns));
                }
                values += found;
                ++line;
            }
        }
    }

private:
    struct Source {
        int columns;
        std::size_t firstLine;
    };

    bool appendRow(TextRows& rows) {
        const LineReader* ended = nullptr;
        const LineReader* goesOn = nullptr;
        for (LineReader& reader : readers_) {
            const std::string_view line = reader.next();
            (line.empty() ? ended : goesOn) = &reader;
            if (line.empty()) continue;
            rows.text += line;
            rows.lines.push_back({rows.text.size(), reader.lineNumber()});
        }
        if (goesOn == nullptr) return false;
        if (ended != nullptr) {
            // A fault in the rows before this one, such as a line of text, may well be the cause.
            rows.lines.resize(rows.count * readers_.size());
            std::vector<double> values(rows.count * columns_);
            parse(rows, values.data());
            throw FileError(goesOn->path(), goesOn->lineNumber(),
                            "unequal row counts: this is row " + std::to_string(rowCount_ + 1) + ", and " +
                                ended->path() + " has only " + std::to_string(rowCount_));
        }
        ++rows.count;
        ++rowCount_;
        return true;
    }

    // Stores the line's first `capacity` numbers, and returns how many it has.
    std::size_t parseLine(const TextRows& rows, std::size_t line, double* values, std::size_t capacity) const {
        const std::size_t start = line == 0 ? 0 : rows.lines[line - 1].end;
        std::string_view rest(rows.text.data() + start, rows.lines[line].end - start);
        std::size_t count = 0;
        for (; !rest.empty(); ++count) {
            const std::string_view word = rest;
            double value = 0;
            const bool quoted = skipPrefix(rest, "\"");
            const bool isNumber =
                takeNumber(rest, value) && std::isfinite(value) && (!quoted || skipPrefix(rest, "\""));
            if (!isNumber || (!rest.empty() && !isBlank(rest[0]))) {
                fail(rows, line, whyNotANumber(word.substr(0, word.find_first_of(" \t")), "spaces or tabs"));
            }
            if (count < capacity) values[count] = value;
            rest = trimmed(rest);
        }
        return count;
    }

    [[noreturn]] void fail(const TextRows& rows, std::size_t line, const std::string& problem) const {
        throw FileError(readers_[line % readers_.size()].path(), rows.lines[line].number, problem);
    }

    std::vector<LineReader> readers_;
    std::vector<Source> sources_;
    int columns_ = 0;
    std::size_t rowCount_ = 0;
    TextRows firstRow_;  // read ahead, to learn the columns

    TextRows rows_;
    std::vector<double> parsed_;
    std::size_t handedOut_ = 0;
};

}  // namespace cudalab
