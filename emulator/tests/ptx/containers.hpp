// Builds fat binaries, with the fields where nvcc puts them.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "ptx/fatbin.hpp"

namespace cudalab::ptx {

template <class Field>
void put(std::string& bytes, size_t offset, Field field) {
    std::memcpy(&bytes.at(offset), &field, sizeof field);
}

inline std::string entry(std::string payload, uint32_t architecture = 80, uint16_t kind = 1, uint64_t flags = 0x11) {
    payload.resize(payload.size() / 8 * 8 + 8);
    std::string header(120, '\0');
    put(header, 0, kind);
    put<uint32_t>(header, 4, 120);
    put<uint64_t>(header, 8, payload.size());
    put(header, 28, architecture);
    put(header, 40, flags);
    return header + payload;
}

inline std::string container(const std::string& entries) {
    std::string header("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
    header.resize(16);
    put<uint64_t>(header, 8, entries.size());
    return header + entries;
}

inline std::vector<std::string> unitsOf(const std::string& bytes) { return ptxUnits(std::as_bytes(std::span(bytes))); }

}  // namespace cudalab::ptx
