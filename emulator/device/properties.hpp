// What the program is told about a device.
#pragma once

#include <driver_types.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace cudalab::device {

struct PresentedDevice {
    explicit PresentedDevice(int index);

    // Sets a whole-number field of cudaDeviceProp, or "freeMemory". Throws Malformed if there is none of that name.
    void set(std::string_view field, int64_t value);
    void setName(std::string_view name);
    // Empty if CUDA has no such attribute.
    [[nodiscard]] std::optional<int> attribute(int64_t attribute) const;

    cudaDeviceProp properties{};
    std::optional<uint64_t> freeMemory;  // before the program allocates
};

}  // namespace cudalab::device
