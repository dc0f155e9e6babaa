#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "base/spec.hpp"
#include "memory/address_space.hpp"
#include "memory/footprint.hpp"

namespace cudalab {
namespace {

TEST(AddressSpace, RefusesWhatDoesNotFit) {
    AddressSpace memory;
    EXPECT_EQ(memory.allocate(UINT64_MAX, MemoryKind::device), nullptr);
    Allocation* most = memory.allocate(memory.freeBytes(), MemoryKind::device);
    ASSERT_NE(most, nullptr);
    EXPECT_EQ(most->address >> 32, (most->address + most->size) >> 32);
    EXPECT_EQ(memory.allocate(1, MemoryKind::device), nullptr);
    memory.release(*most, {});
    EXPECT_NE(memory.allocate(1, MemoryKind::device), nullptr);
}

TEST(AddressSpace, BlamesTheNearestAllocation) {
    AddressSpace memory;
    Allocation* first = memory.allocate(100, MemoryKind::device);
    Allocation* second = memory.allocate(100, MemoryKind::device);
    EXPECT_EQ(memory.find(first->address + 100), nullptr);
    EXPECT_EQ(memory.nearest(first->address + 100), first);
    EXPECT_EQ(memory.nearest(second->address - 1), second);
    EXPECT_EQ(memory.nearest(reinterpret_cast<uint64_t>(&memory)), nullptr);
}

TEST(AddressSpace, OutlastsItsAddressRange) {
    AddressSpace memory;
    const Allocation* kept = memory.allocate(8, MemoryKind::device);
    for (int round = 0; round < 100'000; ++round) {
        Allocation* allocation = memory.allocate(8, MemoryKind::device);
        ASSERT_TRUE(allocation != kept && allocation->address < spec::endAddress);
        memory.release(*allocation, {});
    }
    EXPECT_FALSE(kept->freed);
}

TEST(DefinedBytes, AgreeWithOneFlagAByte) {
    constexpr uint32_t size = 300;
    std::mt19937 random(3);
    DefinedBytes defined(size);
    std::vector<char> flags(size);
    for (int round = 0; round < 2000; ++round) {
        const uint32_t bytes = 1 + random() % 140;
        const uint32_t offset = random() % 2 * (random() % (size - bytes));
        const uint32_t source = random() % (size - bytes);
        if (round % 3 == 2) {
            defined.copy(offset, defined, source, bytes);
            std::memmove(&flags[offset], &flags[source], bytes);
        } else {
            round % 3 == 0 ? defined.undefine(offset, bytes) : defined.define(offset, bytes);
            std::fill_n(&flags[offset], bytes, round % 3);
        }
        defined.extendPrefix();
        for (uint32_t byte = 0; byte < size; ++byte) ASSERT_EQ(defined.all(byte, 1), flags[byte] != 0);
    }
}

TEST(Footprint, ConflictsOnlyOnCommonBytesThatOneSideChanges) {
    const Location line{"a.cu", 3};
    Footprint kernel;
    bits::set(kernel.page(0x5000, Access::write, line).bytes.data(), 10, 3);
    const auto conflict = [&](uint64_t address, uint64_t size) {
        Footprint copy;
        copy.add(address, size, Access::read, {});
        return copy.conflictWith(kernel);
    };
    EXPECT_FALSE(conflict(0x4000, 0x100a));
    EXPECT_FALSE(conflict(0x500d, 0x2000));
    const Footprint::Conflict found = conflict(0x4000, 0x100b).value_or(Footprint::Conflict{});
    EXPECT_EQ(found.address, 0x500a);
    EXPECT_EQ(found.theirs.location, line);
}

}  // namespace
}  // namespace cudalab
