#include <gtest/gtest.h>

#include "base/error.hpp"
#include "containers.hpp"

namespace cudalab::ptx {
namespace {

using Strings = std::vector<std::string>;

TEST(Fatbin, GivesThePtxWithoutItsPadding) {
    EXPECT_EQ(unitsOf(container(entry("machine code", 80, 2) + entry("text"))), Strings{"text"});
}

TEST(Fatbin, ReadsTheContainersOfALinkedProgram) {
    EXPECT_EQ(unitsOf(container("") + container(entry("a")) + container(entry("b"))), (Strings{"a", "b"}));
}

TEST(Fatbin, PicksTheArchitectureThatSuitsTheDevice) {
    EXPECT_EQ(unitsOf(container(entry("a", 70) + entry("b", 75) + entry("c", 86))), Strings{"b"});
    EXPECT_EQ(unitsOf(container(entry("a", 90) + entry("b", 86))), Strings{"b"});
}

TEST(Fatbin, MachineCodeAndCompressedPtxAreUnsupported) {
    EXPECT_THROW(unitsOf(container(entry("machine code", 80, 2))), Unsupported);
    EXPECT_THROW(unitsOf(container(entry("zstd", 80, 1, 0x8011))), Unsupported);
    EXPECT_THROW(unitsOf(container(entry("lz4", 80, 1, 0x2011))), Unsupported);
}

TEST(Fatbin, EveryTruncationIsMalformed) {
    const std::string whole = container(entry("text"));
    for (size_t size = 0; size < whole.size(); ++size) EXPECT_THROW(unitsOf(whole.substr(0, size)), Malformed) << size;
}

TEST(Fatbin, FalseSizesAreMalformed) {
    std::string endless = entry("text");
    put<uint64_t>(endless, 8, UINT64_MAX - 119);
    EXPECT_THROW(unitsOf(container(endless)), Malformed);
    EXPECT_THROW(unitsOf(container(std::string(120, '\0'))), Malformed);
    EXPECT_THROW(unitsOf(std::string(64, 'x')), Malformed);
}

}  // namespace
}  // namespace cudalab::ptx
