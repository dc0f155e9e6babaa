// Answers the grader's requests. It shares a process with the student's code, so it is told nothing worth stealing.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "calls.hpp"
#include "channel.hpp"
#include "device.hpp"

namespace cudalab_harness {
namespace {

using Json = nlohmann::json;

void* addressIn(const Json& field) { return reinterpret_cast<void*>(field.get<uintptr_t>()); }

// JSON has no NaN or infinity, so a real travels as its bits.
Value decode(const Json& argument) {
    Value value;
    if (argument.is_array()) {
        value.size = std::min<size_t>(argument.size(), Value::capacity);
        std::copy_n(argument.begin(), value.size, value.bytes);
    } else if (argument.is_object()) {
        value.real = std::bit_cast<double>(argument.at("real").get<uint64_t>());
    } else {
        value.integer = argument.get<long long>();
        value.real = static_cast<double>(value.integer);
    }
    return value;
}

Json encode(const Value& value) {
    switch (value.kind) {
        case Value::Kind::boolean:
            return value.integer != 0;
        case Value::Kind::integer:
            return value.integer;
        case Value::Kind::natural:
            return static_cast<uint64_t>(value.integer);
        case Value::Kind::real:
            return {{"real", std::bit_cast<uint64_t>(value.real)}};
        case Value::Kind::bytes:
            return std::vector<unsigned char>(value.bytes, value.bytes + value.size);
        case Value::Kind::none:
            break;
    }
    return nullptr;
}

void transfer(const Json& request) {
    const std::string command = request.at("command");
    const size_t bytes = request.at("bytes");
    if (command == "copy") {
        device::copy(addressIn(request.at("to")), addressIn(request.at("source")), bytes);
    } else if (command == "gather") {
        device::gather(addressIn(request.at("to")), addressIn(request.at("source")), bytes, request.at("stride"),
                       request.at("count"));
    } else if (command == "fill") {
        device::fill(addressIn(request.at("address")), request.at("byte"), bytes);
    } else {
        throw std::invalid_argument("no such command: " + command);
    }
}

Json call(const Json& request) {
    std::vector<Value> arguments;
    for (const Json& argument : request.at("arguments")) arguments.push_back(decode(argument));
    const Invoke invoke = findExport(request.at("name"), arguments.size());
    Shape shape;
    if (request.contains("grid")) {
        request.at("grid").get_to(shape.grid);
        request.at("block").get_to(shape.block);
        request.at("shared_bytes").get_to(shape.sharedBytes);
    }

    Json reply = Json::object();
    Value result;
    const auto work = [&] {
        try {
            invoke(arguments.data(), shape, result);
        } catch (const MissingFunction&) {
            reply["missing"] = true;
        } catch (const std::exception& error) {
            reply["threw"] = std::string(error.what()).substr(0, 2000);
        } catch (...) {
            reply["threw"] = "something that is not a std::exception";
        }
    };
    if (request.contains("batch")) {
        const bool queuedAhead = request.at("queued_ahead");
        for (const Json& timed : request.at("batch")) {
            for (const Json& step : timed.at("before")) transfer(step);
            const float milliseconds = device::time(work, queuedAhead);
            reply["milliseconds"].push_back(milliseconds);
            for (const Json& step : timed.at("after")) transfer(step);
        }
    } else {
        work();
    }
    reply["value"] = encode(result);
    return reply;
}

// Maps whole pages of the shared file between two that fault, to catch a host function that runs off an array.
void* mapShared(off_t offset, size_t bytes) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    void* fenced = mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void* pages = fenced == MAP_FAILED ? fenced
                                       : mmap(static_cast<char*>(fenced) + page, bytes, PROT_READ | PROT_WRITE,
                                              MAP_SHARED | MAP_FIXED, sharedFile(), offset);
    if (pages == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    return pages;
}

Json answer(const Json& request) {
    const std::string command = request.at("command");
    if (command == "call") return call(request);
    if (command == "synchronize") return {{"cuda_error", device::synchronize()}};
    if (command == "attribute") return {{"value", device::attribute(request.at("which"))}};
    if (command == "probe") return {{"milliseconds", device::timeFlushes(request.at("count"))}};

    const size_t bytes = request.value("bytes", size_t{0});
    void* address = nullptr;
    if (command == "map") {
        address = mapShared(request.at("offset"), bytes);
    } else if (command == "allocate") {
        address = device::allocate(request.at("kind"), bytes);
    } else if (command == "free") {
        device::release(request.at("kind"), addressIn(request.at("address")));
    } else {
        transfer(request);
        device::wait();  // the student's work may be in a stream that would not
    }
    return {{"address", reinterpret_cast<uintptr_t>(address)}};
}

void serve(int socket) {
    FILE* requests = fdopen(socket, "r");
    char* line = nullptr;
    size_t capacity = 0;
    while (getline(&line, &capacity, requests) > 0) {
        Json reply;
        try {
            reply = answer(Json::parse(line));
        } catch (const std::exception& error) {
            reply = {{"error", error.what()}};
        }
        // The grader takes what was printed before the reply as this request's output.
        std::cout.flush();
        std::clog.flush();
        std::fflush(stdout);
        std::fflush(stderr);
        dprintf(socket, "%s\n", reply.dump(-1, ' ', true, Json::error_handler_t::replace).c_str());
    }
}

}  // namespace

int start(int argc, char** argv, int (*submissionMain)(int, char**)) {
    if (sharedFile() >= 0) {
        serve(graderSocket());
        _exit(0);
    }
    if (submissionMain != nullptr) return submissionMain(argc, argv);
    std::fputs("The file has no main function.\n", stderr);
    return 127;
}

}  // namespace cudalab_harness
