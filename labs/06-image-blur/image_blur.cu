// Turns a picture grey and blurs it on the GPU, and saves the three stages side by side as blurred.bmp.
//
// usage: image_blur [picture.bmp]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/files/bitmap.hpp>
#include <vector>

// `rgb` has three bytes a pixel, and `grey` one. Sets each grey to (77 * red + 150 * green + 29 * blue) / 256.
// It is launched with a thread for each pixel, or more: x counts columns, and y rows.
__global__ void greyscale(const unsigned char* rgb, unsigned char* grey, int width, int height) {
    // TODO(greyscale): find this thread's column and row, and convert that pixel if there is one.
}

// Starts greyscale on the whole picture. Both pointers are device pointers.
void launchGreyscale(const unsigned char* rgb, unsigned char* grey, int width, int height) {
    // TODO(launch-greyscale): choose a 2-D block, cover the picture with a 2-D grid, launch, and check the launch.
}

// Sets each pixel of `out` to the mean, rounded down, of the pixels of `in` that are at most `radius` columns and
// `radius` rows away. Near an edge there are fewer of those. It is launched as greyscale is.
__global__ void blur(const unsigned char* in, unsigned char* out, int width, int height, int radius) {
    // TODO(blur): add up the part of this pixel's window that is inside the picture, and divide by its size.
}

// Starts blur on the whole picture. Both pointers are device pointers.
void launchBlur(const unsigned char* in, unsigned char* out, int width, int height, int radius) {
    // TODO(launch-blur): the same, for blur.
}

// The rest of the program is given.

// A striped sun over a chequered floor: sharp edges show a blur, and a wrong index shears them.
cudalab::Picture drawSunset(int width, int height) {
    cudalab::Picture picture{width, height, {}};
    const int horizon = 3 * height / 5, sunRadius = height / 3;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const int across = x - width / 2, down = y - horizon + sunRadius / 2, depth = y - horizon + 12;
            int colour = 240 * y / horizon << 16 | 40 << 8 | 130;
            if (across * across + down * down < sunRadius * sunRadius && y % 12 < 9) colour = 0xFFD840;
            if (y >= horizon) colour = (3 * across / depth + (across < 0) + 300 / depth) % 2 ? 0x101848 : 0x30D0E0;
            for (const int shift : {16, 8, 0}) picture.rgb.push_back(colour >> shift & 0xFF);
        }
    }
    return picture;
}

cudalab::Picture sideBySide(const cudalab::Picture& colour, const std::vector<unsigned char>& grey,
                            const std::vector<unsigned char>& blurred) {
    const int width = colour.width;
    cudalab::Picture all{3 * width, colour.height, {}};
    for (int start = 0; start < width * colour.height; start += width) {
        for (int i = 0; i < 3 * width; ++i) all.rgb.push_back(colour.rgb[3 * start + i]);
        for (int i = 0; i < 3 * width; ++i) all.rgb.push_back(grey[start + i / 3]);
        for (int i = 0; i < 3 * width; ++i) all.rgb.push_back(blurred[start + i / 3]);
    }
    return all;
}

int main(int argc, char** argv) try {
    if (argc > 2) throw std::invalid_argument("usage: image_blur [picture.bmp]");
    const cudalab::Picture picture = argc > 1 ? cudalab::readBitmap(argv[1]) : drawSunset(300, 210);
    const int width = picture.width, height = picture.height, radius = 4;

    // The results start as black, so that pixels which no thread writes show up.
    const std::vector<unsigned char> black(width * height);
    cudalab::DeviceBuffer<unsigned char> rgb(picture.rgb), grey(black), blurred(black);
    launchGreyscale(rgb.data(), grey.data(), width, height);
    launchBlur(grey.data(), blurred.data(), width, height, radius);

    cudalab::writeBitmap("blurred.bmp", sideBySide(picture, grey.toVector(), blurred.toVector()));
    std::printf("Wrote blurred.bmp: the picture, in grey, and blurred\n");
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
