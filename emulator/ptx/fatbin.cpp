#include "ptx/fatbin.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/spec.hpp"

namespace cudalab::ptx {
namespace {

using Bytes = std::span<const std::byte>;

struct ContainerHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t headerBytes;
    uint64_t payloadBytes;
};

struct EntryHeader {
    uint16_t kind;
    uint16_t version;
    uint32_t headerBytes;
    uint64_t payloadBytes;
    uint32_t compressedBytes;
    uint32_t optionsOffset;
    uint16_t minorVersion;
    uint16_t majorVersion;
    uint32_t architecture;  // 80 for compute_80
    uint32_t nameOffset;
    uint32_t nameBytes;
    uint64_t flags;
};

constexpr uint32_t containerMagic = 0xBA55ED50;
constexpr uint16_t ptxKind = 1;
constexpr uint64_t compressionFlags = 0xF000;

template <class Header>
struct Record {
    Header header;
    Bytes payload;
};

template <class Header>
Header peekHeader(Bytes bytes) {
    Header header{};
    if (bytes.size() < sizeof header) throw Malformed("the fat binary ends inside a header");
    std::memcpy(&header, bytes.data(), sizeof header);
    return header;
}

template <class Header>
Record<Header> takeRecord(Bytes& bytes) {
    const auto header = peekHeader<Header>(bytes);
    if (header.headerBytes < sizeof header || header.headerBytes > bytes.size() ||
        header.payloadBytes > bytes.size() - header.headerBytes) {
        throw Malformed("a size in the fat binary does not match its contents");
    }
    const Bytes payload = bytes.subspan(header.headerBytes, header.payloadBytes);
    bytes = bytes.subspan(header.headerBytes + header.payloadBytes);
    return {header, payload};
}

// Lower is better: the newest architecture that the device can run, and failing that the oldest that it cannot.
std::pair<bool, uint32_t> distanceFromDevice(const Record<EntryHeader>& entry) {
    constexpr uint32_t device = spec::major * 10 + spec::minor;
    const uint32_t architecture = entry.header.architecture;
    return {architecture > device, std::max(architecture, device) - std::min(architecture, device)};
}

void appendUnits(Bytes container, std::vector<std::string>& units) {
    std::vector<Record<EntryHeader>> entries;
    while (!container.empty()) {
        const auto entry = takeRecord<EntryHeader>(container);
        if (entry.header.kind == ptxKind) entries.push_back(entry);
    }
    if (entries.empty()) throw Unsupported("device code that holds machine code but no PTX");
    const auto best = distanceFromDevice(std::ranges::min(entries, {}, distanceFromDevice));
    for (const auto& entry : entries) {
        if (distanceFromDevice(entry) != best) continue;
        if ((entry.header.flags & compressionFlags) != 0) {
            throw Unsupported("compressed PTX (nvcc leaves it plain with --no-compress)");
        }
        const std::string_view padded(reinterpret_cast<const char*>(entry.payload.data()), entry.payload.size());
        units.emplace_back(padded.substr(0, padded.find('\0')));
    }
}

}  // namespace

std::vector<std::string> ptxUnits(Bytes fatbin) {
    std::vector<std::string> units;
    do {
        if (peekHeader<ContainerHeader>(fatbin).magic != containerMagic) throw Malformed("this is not a fat binary");
        const Bytes container = takeRecord<ContainerHeader>(fatbin).payload;
        if (!container.empty()) appendUnits(container, units);  // the device linker's own is empty
    } while (!fatbin.empty());
    return units;
}

}  // namespace cudalab::ptx
