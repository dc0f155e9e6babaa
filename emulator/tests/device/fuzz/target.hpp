#pragma once

#include <algorithm>

#include "base/error.hpp"
#include "tests/device/session.hpp"

namespace cudalab::device {

// Turns any bytes into a conversation. Random words would all be refused at once, so each byte picks a word: a small
// number, an extreme one, or one that the device has handed out. Returns how many requests succeeded.
inline size_t converse(std::span<const uint8_t> input) {
    using namespace protocol;
    const auto next = [&]() -> uint8_t { return input.empty() ? 0 : std::exchange(input, input.subspan(1)).front(); };
    std::vector<uint64_t> addresses{0x7000'0000'0000};
    const auto word = [&]() -> uint64_t {
        static constexpr std::array<uint64_t, 8> large{64,         4096,       4097,       1 << 16,
                                                       1ULL << 33, 1ULL << 62, 1ULL << 63, ~0ULL};
        const uint8_t pick = next();
        if (pick < 128) return std::array<uint64_t, 8>{0, 0, 1, 1, 1, 2, 4, 0x1'0000'0001}[pick % 8];
        if (pick < 176) return large[pick % large.size()];
        return addresses[pick % addresses.size()] + (pick < 240 ? 0 : next());
    };

    Session session;
    session.runtime.limit(10'000, 10'000);
    for (const Memory memory : {Memory::device, Memory::managed, Memory::pinned})
        addresses.push_back(session.value(Allocate{8192, memory}));
    size_t succeeded = 0;
    while (!input.empty()) {
        RequestHeader header{.type = next() % (std::variant_size_v<Request> + 1)};
        header.caller.origin = static_cast<Origin>(std::max(next(), uint8_t{240}) - 240);
        std::array<uint64_t, sizeof header.arguments / sizeof(uint64_t)> words{};
        std::ranges::generate(words, word);
        std::memcpy(header.arguments.data(), words.data(), sizeof words);
        const uint8_t mode = next();
        if (mode == 0)  // the envelope itself
            for (std::byte& byte : writableBytesOf(header).first(offsetof(RequestHeader, arguments)))
                byte ^= std::byte(next() == 0 ? next() : 0);
        // The shapes that random words almost never get right.
        if (mode % 8 == 1) session.store(words[0], words[1] % 3);
        if (mode % 8 == 2)
            session.ask(Copy{words[0] % 3, {word(), 64}, {word(), 64}, {64, words[1]}, cudaMemcpyDefault, next()});
        try {
            Message message = decode(header);
            if (message.tail.empty()) std::ranges::copy(bytesOf(word()), std::back_inserter(message.tail));
            const Reply reply = session.runtime.answer(std::move(message));
            if (reply.header.error == cudaSuccess) ++succeeded;
            if (isDeviceAddress(reply.header.values[0])) addresses.push_back(reply.header.values[0]);
        } catch (const Malformed&) {
            continue;  // a real session would end here
        }
    }
    session.runtime.report(true, true);
    return succeeded;
}

}  // namespace cudalab::device
