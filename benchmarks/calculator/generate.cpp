// Writes about `bytes` of seeded random numbers, such as -412.0937, to stdout. The number of rows depends on `bytes`
// and `columns` alone, so two files can be paired.
//
// usage: generate bytes columns seed
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

int main(int argc, char** argv) {
    if (argc != 4) {
        std::fputs("usage: generate bytes columns seed\n", stderr);
        return 2;
    }
    constexpr double bytesPerValue = 9.39;  // half a sign, 2.89 digits, the point, 4 decimals and a separator
    const int columns = std::stoi(argv[2]);
    const auto rows = static_cast<long long>(std::stod(argv[1]) / bytesPerValue / columns);
    std::mt19937_64 random(std::stoull(argv[3]));
    std::uniform_real_distribution<double> values(-1000, 1000);
    std::string line;
    for (long long row = 0; row < rows; ++row) {
        line.clear();
        for (int column = 0; column < columns; ++column) {
            std::array<char, 16> digits{};
            line.append(digits.data(),
                        std::to_chars(digits.begin(), digits.end(), values(random), std::chars_format::fixed, 4).ptr);
            line += column + 1 < columns ? ' ' : '\n';
        }
        if (std::fwrite(line.data(), 1, line.size(), stdout) < line.size()) return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
