// A texture object. The runtime writes one into device memory, and its address is the cudaTextureObject_t.
#pragma once

#include <array>
#include <cstdint>

namespace cudalab {

struct alignas(16) TextureDescriptor {
    // These have the values of cudaChannelFormatKind and cudaTextureAddressMode.
    enum class Kind : uint8_t { signedInteger, unsignedInteger, floating };
    enum class Addressing : uint8_t { wrap, clamp, mirror, border };

    struct Format {
        Kind kind = Kind::floating;
        uint8_t channels = 1;         // 1, 2 or 4
        uint8_t channelBytes = 4;     // 1, 2 or 4
        uint8_t readsNormalized = 0;  // cudaReadModeNormalizedFloat
    };

    struct Sampling {
        // As the user gave them. A texture over linear memory reads zero outside it: use border, with a zero colour.
        std::array<Addressing, 3> addressing{Addressing::clamp, Addressing::clamp, Addressing::clamp};
        uint8_t normalizedCoordinates : 1 = 0;
        uint8_t linearFilter : 1 = 0;
        uint8_t unused : 6 = 0;
    };

    uint64_t texels = 0;    // device address of texel (0, 0, 0), aligned to the size of a texel
    uint32_t rowBytes = 0;  // from one row to the next; a slice or a layer is extent[1] rows
    Format format;
    std::array<uint32_t, 3> extent{1, 1, 1};  // in texels, and 1 along an unused axis; the last counts layers too
    Sampling sampling;
    std::array<uint32_t, 4> borderColor{};  // the bits of cudaTextureDesc::borderColor
};

static_assert(sizeof(TextureDescriptor) == 48, "tex reads it as three vectors of four words");

}  // namespace cudalab
