// Files with rows of whitespace-separated numbers, read side by side as one table, in bounded memory.
//
//   file 1    file 2      the table, row after row
//   1 2       10          1 2 10 3 4 20
//   3 4       20
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lines.hpp"
#include "numbers.hpp"

namespace cudalab {

// Whole rows, still as text.
struct TextRows {
    struct Part {
        std::string text;
        std::size_t linesBefore = 0;
    };
    std::vector<Part> parts;  // one for each file
    std::size_t count = 0;
};

// Its functions throw FileError, with the file and the line, for text, ragged rows and unequal row counts.
class Table {
public:
    static constexpr std::size_t longestLine = 16 << 20;

    explicit Table(const std::vector<std::string>& paths) {
        for (const std::string& path : paths) {
            Source& source = sources_.emplace_back(Source{{path, longestLine}});
            if (source.reader.ready() == 0) continue;
            Lines first = source.reader.peek(1);
            source.columns = static_cast<int>(parseLine(path, first, nullptr, 0));
            source.firstLine = first.number;
            columns_ += source.columns;
        }
        readyRows();  // in case only some files are empty
    }

    // Of all the files together. It is 0 if they have no rows.
    int columns() const { return columns_; }

    void requireOneColumnEach(const std::string& who) const {
        for (const Source& source : sources_) {
            if (source.columns <= 1) continue;
            throw FileError(source.reader.path(), source.firstLine,
                            who + " takes one column, and this row has " + std::to_string(source.columns));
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
        rows.count = std::min(most, readyRows());
        rows.parts.resize(sources_.size());
        for (std::size_t file = 0; file < sources_.size(); ++file) {
            const Lines lines = sources_[file].reader.take(rows.count);
            rows.parts[file].text = lines.text;
            rows.parts[file].linesBefore = lines.number;
        }
        rowsTaken_ += rows.count;
    }

    void parse(const TextRows& rows, double* values) const {
        std::vector<Lines> parts;
        parts.reserve(rows.parts.size());
        for (const TextRows::Part& part : rows.parts) parts.push_back({part.text, part.linesBefore});
        for (std::size_t row = 0; row < rows.count; ++row) {
            for (std::size_t file = 0; file < parts.size(); ++file) {
                const Source& source = sources_[file];
                const std::size_t found = parseLine(source.reader.path(), parts[file], values, source.columns);
                if (found != static_cast<std::size_t>(source.columns)) failAsRagged(source, parts[file].number, found);
                values += found;
            }
        }
    }

private:
    struct Source {
        LineReader reader;
        int columns = 0;
        std::size_t firstLine = 0;
    };

    // How many rows every file can give now.
    std::size_t readyRows() {
        std::size_t rows = SIZE_MAX;
        const LineReader* ended = nullptr;
        const LineReader* goesOn = nullptr;
        for (Source& source : sources_) {
            rows = std::min(rows, source.reader.ready());
            (source.reader.ready() == 0 ? ended : goesOn) = &source.reader;
        }
        if (ended == nullptr || goesOn == nullptr) return rows;
        Lines extra = goesOn->peek(1);
        parseLine(goesOn->path(), extra, nullptr, 0);  // if it is text, such as a footer, that is the better reason
        throw FileError(goesOn->path(), extra.number,
                        "unequal row counts: this is row " + std::to_string(rowsTaken_ + 1) + ", and " + ended->path() +
                            " has only " + std::to_string(rowsTaken_));
    }

    // Takes the next line, stores its first `capacity` numbers, and returns how many it has.
    static std::size_t parseLine(const std::string& path, Lines& lines, double* values, std::size_t capacity) {
        std::size_t count = 0;
        for (std::string_view rest = lines.next(); !rest.empty(); rest = trimmed(rest), ++count) {
            const std::string_view word = rest;
            double value = 0;
            const bool quoted = skipPrefix(rest, "\"");
            const bool isNumber =
                takeNumber(rest, value) && std::isfinite(value) && (!quoted || skipPrefix(rest, "\""));
            if (!isNumber || (!rest.empty() && !isBlank(rest[0]))) {
                throw FileError(path, lines.number,
                                whyNotANumber(word.substr(0, word.find_first_of(" \t")), "spaces or tabs"));
            }
            if (count < capacity) values[count] = value;
        }
        return count;
    }

    [[noreturn]] static void failAsRagged(const Source& source, std::size_t line, std::size_t found) {
        throw FileError(source.reader.path(), line,
                        "this row has " + std::to_string(found) + (found == 1 ? " column" : " columns") +
                            ", but the one on line " + std::to_string(source.firstLine) + " has " +
                            std::to_string(source.columns));
    }

    std::vector<Source> sources_;
    int columns_ = 0;
    std::size_t rowsTaken_ = 0;

    TextRows rows_;
    std::vector<double> parsed_;
    std::size_t handedOut_ = 0;
};

}  // namespace cudalab
