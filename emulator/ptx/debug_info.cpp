#include "ptx/debug_info.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/error.hpp"
#include "ptx/lexer.hpp"

namespace cudalab::ptx {
namespace {

// The numbers are those of the DWARF 2 standard.
enum Tag : uint8_t { arrayType = 0x01, pointerType = 0x0f, referenceType = 0x10, inlinedCall = 0x1d, subrange = 0x21 };
enum Attribute : uint8_t {
    location = 0x02,
    name = 0x03,
    byteSize = 0x0b,
    lowAddress = 0x11,
    upperBound = 0x2f,
    count = 0x37,
    type = 0x49,
    callFile = 0x58,
    callLine = 0x59
};
enum Form : uint8_t {
    address = 0x01,
    block2 = 0x03,
    block4,
    data2,
    data4,
    data8,
    string,
    block,
    block1,
    data1,
    flag,
    sdata,
    udata = 0x0f,
    ref4 = 0x13
};
enum Operation : uint8_t { pushAddress = 0x03, plusConstant = 0x23 };

// A section's bytes. A symbol takes its room as zeros, and is noted aside.
class Section {
public:
    explicit Section(std::string_view text) {
        static const std::map<std::string_view, uint32_t> widths{{".b8", 1}, {".b16", 2}, {".b32", 4}, {".b64", 8}};
        uint32_t width = 1;
        for (Lexer lexer(text); !lexer.at(Token::Kind::end);) {
            const std::string_view word = lexer.take();
            if (word == "+" || word == "-") lexer.take();
            if (word == "," || word == "+" || word == "-" || lexer.accept(":")) continue;
            if (word.starts_with(".b") && widths.contains(word)) {
                width = widths.at(word);
                continue;
            }
            uint64_t value = 0;
            if (std::from_chars(word.begin(), word.end(), value).ec != std::errc()) symbols[bytes_.size()] = word;
            for (uint32_t byte = 0; byte < width; ++byte) bytes_ += static_cast<char>(value >> 8 * byte);
        }
    }

    [[nodiscard]] bool ended() const { return position >= bytes_.size(); }

    uint64_t fixed(uint32_t bytes) {
        if (position + bytes > bytes_.size()) throw Malformed("debug information ends early");
        uint64_t value = 0;
        for (uint32_t byte = 0; byte < bytes; ++byte)
            value |= uint64_t{static_cast<uint8_t>(bytes_[position++])} << 8 * byte;
        return value;
    }

    uint64_t leb128() {
        uint64_t value = 0;
        for (uint64_t shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
            value |= ((byte = fixed(1)) & 0x7f) << shift % 64;
        return value;
    }

    std::string text() {
        std::string letters;
        while (const uint64_t letter = fixed(1)) letters += static_cast<char>(letter);
        return letters;
    }

    uint64_t position = 0;
    std::unordered_map<uint64_t, std::string_view> symbols;

private:
    std::string bytes_;
};

struct Abbreviation {
    uint64_t tag = 0;
    std::vector<std::pair<uint64_t, uint64_t>> attributes;  // each with its form
};

struct Entry {
    uint64_t tag = 0;
    std::string name;
    uint64_t type = 0;
    uint64_t bytes = 0;
    uint64_t count = 1;
    std::string_view depot;
    uint64_t offset = 0;
    std::string_view firstLabel;
    SourceLine call;
};

std::unordered_map<uint64_t, Abbreviation> abbreviationsIn(Section section) {
    std::unordered_map<uint64_t, Abbreviation> table;
    while (const uint64_t code = section.leb128()) {
        Abbreviation& abbreviation = table[code] = {section.leb128()};
        section.fixed(1);  // whether it has children
        for (std::pair<uint64_t, uint64_t> next; (next = {section.leb128(), section.leb128()}).first != 0;)
            abbreviation.attributes.push_back(next);
    }
    return table;
}

// The location of a variable on the stack is "the depot's address, plus a constant".
void readBlock(Section& info, uint32_t length, bool isLocation, Entry& entry) {
    const uint64_t end = info.position + length;
    if (isLocation && length > 10 && info.fixed(1) == pushAddress) {
        const std::string_view symbol = info.symbols[info.position];
        info.fixed(8);
        if (info.fixed(1) == plusConstant) entry.offset = info.leb128();
        if (info.position == end) entry.depot = symbol;
    }
    info.position = end;
}

Entry readEntry(Section& info, const Abbreviation& abbreviation) {
    static const std::map<uint64_t, uint32_t> sizes{{address, 8}, {data1, 1}, {data2, 2},  {data4, 4},  {data8, 8},
                                                    {flag, 1},    {ref4, 4},  {block1, 1}, {block2, 2}, {block4, 4}};
    Entry entry{abbreviation.tag};
    for (const auto& [attribute, form] : abbreviation.attributes) {
        if (form == string) {
            if (std::string text = info.text(); attribute == name) entry.name = std::move(text);
            continue;
        }
        if (attribute == lowAddress) entry.firstLabel = info.symbols[info.position];
        const bool isVariable = form == sdata || form == udata || form == block;
        if (!isVariable && !sizes.contains(form)) throw Malformed("an unknown form of debug information");
        const uint64_t value = isVariable ? info.leb128() : info.fixed(sizes.at(form));
        if (form == block || form == block1 || form == block2 || form == block4)
            readBlock(info, value, attribute == location, entry);
        else if (attribute == type)
            entry.type = value;
        else if (attribute == callFile || attribute == callLine)
            (attribute == callFile ? entry.call.file : entry.call.line) = value;
        else if (attribute == byteSize)
            entry.bytes = value;
        else if (attribute == count || attribute == upperBound)
            entry.count = value + (attribute == upperBound ? 1 : 0);
    }
    return entry;
}

// 0 if it is not known.
uint64_t sizeOf(const std::map<uint64_t, Entry>& entries, uint64_t type, int depth = 0) {
    auto found = entries.find(type);
    if (found == entries.end() || depth > 32) return 0;
    const Entry& entry = found->second;
    if (entry.tag == pointerType || entry.tag == referenceType) return 8;
    uint64_t bytes = entry.bytes != 0 ? entry.bytes : sizeOf(entries, entry.type, depth + 1);
    if (entry.tag != arrayType || entry.bytes != 0) return bytes;
    for (++found; found != entries.end() && found->second.tag == subrange; ++found) bytes *= found->second.count;
    return bytes;
}

// An outer call's entry comes before those of the calls within it.
void markInlinedCalls(const std::map<uint64_t, Entry>& entries, std::vector<Function>& functions) {
    std::unordered_map<std::string_view, std::vector<SourceLine>> callsAt;
    for (const auto& [position, entry] : entries)
        if (entry.tag == inlinedCall && !entry.firstLabel.empty()) callsAt[entry.firstLabel].push_back(entry.call);
    for (Function& function : functions)
        for (Statement& statement : function.body) {
            const auto calls = callsAt.find(statement.label);
            if (calls == callsAt.end()) continue;
            for (const SourceLine& call : calls->second) {
                function.lines.push_back({call.file, call.line, statement.inlinedCall});
                statement.inlinedCall = static_cast<int32_t>(function.lines.size() - 1);
            }
        }
}

}  // namespace

void addDebugInfo(Module& module, std::string_view abbreviations, std::string_view text) {
    constexpr uint64_t headerBytes = 11;
    if (text.empty()) return;
    std::map<uint64_t, Entry> entries;
    try {
        auto table = abbreviationsIn(Section(abbreviations));
        Section info(text);
        for (info.position = headerBytes; !info.ended();) {
            const uint64_t position = info.position;
            if (const uint64_t code = info.leb128()) entries[position] = readEntry(info, table[code]);
        }
    } catch (const Malformed&) {
        return;
    }
    markInlinedCalls(entries, module.functions);
    for (const auto& [position, entry] : entries)
        if (!entry.depot.empty())
            module.stackVariables[std::string(entry.depot)].push_back(
                {entry.name, entry.offset, sizeOf(entries, entry.type)});
}

}  // namespace cudalab::ptx
