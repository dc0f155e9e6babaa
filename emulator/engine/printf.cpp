#include "engine/printf.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <string_view>
#include <utility>

#include "base/rounding.hpp"

namespace cudalab {
namespace {

constexpr size_t longestText = 1 << 16;

// Arguments lie in one buffer, each aligned to its size.
class Arguments {
public:
    Arguments(const ByteReader& reader, uint64_t address) : reader_(reader), address_(address) {}

    uint64_t next(uint32_t bytes) {
        address_ = roundUp(address_, bytes);
        uint64_t value = 0;
        for (uint32_t byte = 0; byte < bytes; ++byte)
            value |= static_cast<uint64_t>(reader_(address_++).value_or(std::byte{})) << 8 * byte;
        ++taken;
        return value;
    }

    uint32_t taken = 0;

private:
    const ByteReader& reader_;
    uint64_t address_;
};

template <class T>
void append(std::string& output, const std::string& conversion, T value) {
    const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
    if (length < 0 || static_cast<size_t>(length) > longestText) return;
    const size_t start = output.size();
    output.resize(start + length);
    (void)std::snprintf(&output[start], length + 1, conversion.c_str(), value);
}

}  // namespace

std::string readString(const ByteReader& reader, uint64_t address) {
    std::string text;
    while (text.size() < longestText) {
        const std::byte letter = reader(address++).value_or(std::byte{});
        if (letter == std::byte{}) break;
        text += static_cast<char>(letter);
    }
    return text;
}

uint32_t formatPrintf(const ByteReader& reader, uint64_t format, uint64_t arguments, std::string& output) {
    const std::string text = readString(reader, format);
    Arguments values(reader, arguments);
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '%') {
            output += text[at];
            continue;
        }
        const size_t start = at;
        // The host's snprintf sees only flags, bounded numbers and a conversion that is known here.
        std::string conversion = "%";
        const auto take = [&](std::string_view letters, size_t most) {
            const size_t end = std::min({text.find_first_not_of(letters, at + 1), text.size(), at + 1 + most});
            const size_t first = std::exchange(at, end - 1) + 1;
            return text.substr(first, end - first);
        };
        const auto number = [&] {
            return take("*", 1).empty() ? take("0123456789", 4)
                                        : std::to_string(static_cast<int32_t>(values.next(4)) % 10000);
        };
        conversion += take("-+ #0", 5);
        conversion += number();
        if (!take(".", 1).empty())
            if (const std::string precision = number(); !precision.starts_with('-')) conversion += '.' + precision;
        const std::string length = take("hlzjt", 2);
        const bool wide = !length.empty() && length[0] != 'h';
        const char kind = ++at < text.size() ? text[at] : '\0';
        const auto isOneOf = [=](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
        if (kind == '%')
            output += '%';
        else if (isOneOf("diouxX") && wide)
            append(output, conversion + "ll" + kind, static_cast<long long>(values.next(8)));
        else if (isOneOf("diouxX"))
            append(output, conversion + (length == "h" || length == "hh" ? length : "") + kind,
                   static_cast<int>(values.next(4)));
        else if (kind == 'c')
            append(output, conversion + kind, static_cast<int>(values.next(4)));
        else if (isOneOf("eEfFgGaA"))
            append(output, conversion + kind, std::bit_cast<double>(values.next(8)));
        else if (kind == 'p')
            append(output, conversion + kind, std::bit_cast<void*>(values.next(8)));
        else if (kind != 's')
            output += text.substr(start, at + 1 - start);
        else if (const uint64_t address = values.next(8); address == 0)
            output += "(null)";
        else
            append(output, conversion + kind, readString(reader, address).c_str());
    }
    return values.taken;
}

}  // namespace cudalab
