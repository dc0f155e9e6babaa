#include <gtest/gtest.h>

#include <random>

#include "containers.hpp"
#include "fuzz/target.hpp"
#include "sample.hpp"

namespace cudalab::ptx {
namespace {

std::string mutated(std::string text, std::mt19937& random) {
    for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const size_t at = random() % text.size();
        const size_t length = 1 + random() % 12;
        switch (random() % 5) {
            case 0:
                text[at] = static_cast<char>(random());
                break;
            case 1:
                text.erase(at, length);
                break;
            case 2:
                text.insert(at, text.substr(random() % text.size(), length));
                break;
            case 3:
                text.insert(at, std::to_string(uint64_t{1} << random() % 64));
                break;
            default:
                text[at] = "{}[]()<>,;:@!|-\"\\."[random() % 18];
        }
    }
    return text;
}

TEST(Mutation, DamagedInputIsReadOrRefused) {
    constexpr int rounds = 5000;
    std::mt19937 random(1);
    for (const std::string& seed : {std::string(sample), container(entry(".entry k() { ret; }"))}) {
        ASSERT_TRUE(readAnything(seed));
        int accepted = 0;
        for (int round = 0; round < rounds; ++round) {
            const std::string input = mutated(seed, random);
            ASSERT_NO_THROW(accepted += readAnything(input) ? 1 : 0) << input;
        }
        EXPECT_GT(accepted, rounds / 50);
        EXPECT_LT(accepted, rounds);
    }
}

}  // namespace
}  // namespace cudalab::ptx
