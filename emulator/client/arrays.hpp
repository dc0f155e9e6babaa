#pragma once

#include <algorithm>
#include <optional>

#include "client/connection.hpp"

// Plain device memory, row after row.
struct cudaArray {
    void* texels = nullptr;
    cudaChannelFormatDesc format{};
    cudaExtent extent{};  // 0 along an unused axis
    unsigned flags = 0;
    size_t elementBytes = 0;

    [[nodiscard]] size_t rowBytes() const { return extent.width * elementBytes; }
    [[nodiscard]] size_t rows() const { return std::max<size_t>(extent.height, 1); }
    [[nodiscard]] size_t slices() const { return std::max<size_t>(extent.depth, 1); }
    // Of a box at this position, whose x counts bytes. Empty if the box sticks out.
    [[nodiscard]] std::optional<cudalab::protocol::Layout> layoutOf(const cudaPos& position,
                                                                    const cudalab::protocol::Box& box) const;
};
