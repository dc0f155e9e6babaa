// Ranges of bits in an array of words.
#pragma once

#include <cstdint>

namespace cudalab::bits {

// Calls visit(word index, mask) for the words of a non-empty range, while it returns true.
template <class Visit>
[[gnu::always_inline]] inline bool everyWord(uint64_t begin, uint64_t count, Visit visit) {
    const uint64_t lastBit = begin + count - 1;
    uint64_t mask = ~0ULL << (begin % 64);
    for (uint64_t word = begin / 64; word < lastBit / 64; ++word, mask = ~0ULL)
        if (!visit(word, mask)) return false;
    return visit(lastBit / 64, mask & (~0ULL >> (63 - lastBit % 64)));
}

inline bool test(const uint64_t* words, uint64_t bit) { return ((words[bit / 64] >> (bit % 64)) & 1) != 0; }

inline void set(uint64_t* words, uint64_t begin, uint64_t count) {
    everyWord(begin, count, [=](uint64_t word, uint64_t mask) {
        words[word] |= mask;
        return true;
    });
}

}  // namespace cudalab::bits
