#include "protocol/codec.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "base/error.hpp"

namespace cudalab::protocol {
namespace {

template <size_t Index = 0>
Request requestOf(const RequestHeader& header) {
    if constexpr (Index == std::variant_size_v<Request>) {
        throw Malformed("a request of unknown type");
    } else {
        if (header.type != Index) return requestOf<Index + 1>(header);
        std::variant_alternative_t<Index, Request> arguments{};
        static_assert(std::is_trivially_copyable_v<decltype(arguments)> && sizeof arguments <= sizeof header.arguments);
        std::memcpy(static_cast<void*>(&arguments), header.arguments.data(), sizeof arguments);
        return arguments;
    }
}

}  // namespace

RequestHeader encode(const Caller& caller, const Request& request, uint64_t tailBytes) {
    RequestHeader header{.tailBytes = tailBytes, .type = request.index(), .caller = caller};
    std::visit([&](const auto& arguments) { std::ranges::copy(bytesOf(arguments), header.arguments.begin()); },
               request);
    return header;
}

Message decode(const RequestHeader& header) {
    constexpr uint64_t mostOtherTailBytes = 1 << 20;
    const Caller& caller = header.caller;
    Message message{.request = requestOf(header), .device = caller.device, .origin = caller.origin};
    const bool isModule = std::holds_alternative<LoadModule>(message.request);
    if (header.tailBytes > (isModule ? mostTailBytes : mostOtherTailBytes))
        throw Malformed("a request that is too long");
    if (caller.depth > caller.stack.size()) throw Malformed("a request whose stack is too deep");
    if (caller.origin > Origin::hostFunction) throw Malformed("a request of unknown origin");
    message.function.assign(caller.function.begin(), std::ranges::find(caller.function, '\0'));
    if (!std::ranges::all_of(message.function, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
        throw Malformed("a request from a function with a strange name");
    message.stack.assign(caller.stack.begin(), caller.stack.begin() + caller.depth);
    message.tail.resize(header.tailBytes);
    return message;
}

}  // namespace cudalab::protocol
