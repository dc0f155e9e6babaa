#pragma once

#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "protocol/socket.hpp"

namespace cudalab::protocol {

RequestHeader encode(const Caller& caller, const Request& request, uint64_t tailBytes);

// A request whose envelope has been checked. Its arguments have not.
struct Message {
    Request request;
    std::string function;
    int device = 0;
    Origin origin = Origin::program;
    std::vector<uint64_t> stack;
    std::vector<std::byte> tail;  // has the announced size, for the receiver to fill
};

// Throws Malformed.
Message decode(const RequestHeader& header);

}  // namespace cudalab::protocol
