// Pictures as 24-bit BMP files, which every image viewer opens and every paint program saves.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "lines.hpp"
#include "output.hpp"

namespace cudalab {

struct Picture {
    int width = 0;
    int height = 0;
    std::vector<unsigned char> rgb;  // each pixel's red, green and blue, row after row from the top
};

#pragma pack(push, 1)
struct BitmapHeader {
    uint16_t signature = 'B' | 'M' << 8;
    uint32_t fileBytes = 0;
    uint32_t reserved = 0;
    uint32_t pixelsStart = 54;
    uint32_t infoBytes = 40;
    int32_t width = 0;
    int32_t height = 0;  // negative if the top row comes first
    uint16_t planes = 1;
    uint16_t bitsPerPixel = 24;
    uint32_t compression = 0;
    uint32_t unused[5] = {};

    size_t rowBytes() const { return (3 * static_cast<size_t>(width) + 3) / 4 * 4; }
};
#pragma pack(pop)

constexpr int longestPictureSide = 16384;

inline Picture readBitmap(const std::string& path) {
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) throw FileError::cannot("read", path);
    BitmapHeader header;
    if (std::fread(&header, sizeof header, 1, file.get()) != 1 || header.signature != BitmapHeader().signature ||
        header.infoBytes < 40 || header.bitsPerPixel != 24 || header.compression != 0) {
        throw FileError(path, "it is not an uncompressed 24-bit BMP file");
    }
    const long long height = std::llabs(header.height);
    if (header.width < 1 || height < 1 || header.width > longestPictureSide || height > longestPictureSide) {
        throw FileError(path, "it must have 1 to " + std::to_string(longestPictureSide) + " pixels a side");
    }

    Picture picture{header.width, static_cast<int>(height), {}};
    std::vector<unsigned char> row(header.rowBytes());
    for (long y = 0; y < height; ++y) {
        const long stored = header.height < 0 ? y : picture.height - 1 - y;
        if (std::fseek(file.get(), header.pixelsStart + stored * static_cast<long>(row.size()), SEEK_SET) != 0 ||
            std::fread(row.data(), row.size(), 1, file.get()) != 1) {
            throw FileError(path, "it ends before its last pixel");
        }
        for (int i = 0; i < 3 * picture.width; ++i) picture.rgb.push_back(row[i + 2 - i % 3 * 2]);  // blue is first
    }
    return picture;
}

inline void writeBitmap(const std::string& path, const Picture& picture) {
    BitmapHeader header;
    header.width = picture.width;
    header.height = picture.height;
    header.fileBytes = static_cast<uint32_t>(sizeof header + header.rowBytes() * picture.height);

    OutputFile file(path);
    file.write({reinterpret_cast<const char*>(&header), sizeof header});
    std::string row(header.rowBytes(), '\0');
    for (size_t y = picture.height; y-- > 0;) {
        const unsigned char* const pixels = &picture.rgb[3 * y * picture.width];
        for (int i = 0; i < 3 * picture.width; ++i) row[i] = static_cast<char>(pixels[i + 2 - i % 3 * 2]);
        file.write(row);
    }
    file.commit();
}

}  // namespace cudalab
