// A file with one line of comma-separated floats.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "lines.hpp"
#include "numbers.hpp"
#include "output.hpp"

namespace cudalab {

// Removes the first field and its comma from `line`, and returns it without its quotes.
inline std::string_view takeField(std::string_view& line) {
    line = trimmed(line);
    const std::size_t closingQuote = line.substr(0, 1) == "\"" ? line.find('"', 1) : 0;
    const std::size_t end = std::min(line.find(',', closingQuote), line.size());
    const std::string_view field = trimmed(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
    const bool quoted = field.size() > 1 && field.front() == '"' && field.back() == '"';
    return quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
}

// Stores the file's first `capacity` values, and returns how many it has in all.
inline std::size_t readCsvLine(const std::string& path, float* values, std::size_t capacity) {
    LineReader reader(path, (std::size_t{64} << 20) + 64 * capacity);
    std::size_t count = 0;
    std::size_t lineOfValues = 0;
    for (std::string_view line = reader.next(); !line.empty(); line = reader.next()) {
        const auto fail = [&](const std::string& problem) { throw FileError(path, reader.lineNumber(), problem); };
        // Spreadsheets pad lines with empty fields, so one is a fault only if a value follows it.
        for (std::size_t place = 1; !line.empty(); ++place) {
            const std::string_view field = takeField(line);
            if (field.empty()) continue;
            float value = 0;
            if (!parseNumber(field, value))
                fail("value " + std::to_string(place) + ": " + whyNotANumber(field, "commas"));
            if (count == 0) lineOfValues = reader.lineNumber();
            if (reader.lineNumber() != lineOfValues) fail("a second line of values. They must all be on one line");
            if (place != count + 1) fail("value " + std::to_string(count + 1) + " is empty");
            if (count < capacity) values[count] = value;
            ++count;
        }
    }
    return count;
}

inline void writeCsvLine(const std::string& path, const float* values, std::size_t count) {
    OutputFile file(path);
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
        text.clear();
        appendExact(text, values[i]);
        text += i + 1 < count ? ',' : '\n';
        file.write(text);
    }
    file.commit();
}

}  // namespace cudalab
