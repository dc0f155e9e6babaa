#include <gtest/gtest.h>
#include <sys/socket.h>

#include <random>
#include <thread>

#include "device/server.hpp"
#include "tests/device/fuzz/target.hpp"

namespace cudalab::device {
namespace {

using namespace protocol;

TEST(BadInput, RandomConversationsGetAnswers) {
    std::mt19937 random(7);
    size_t succeeded = 0;
    for (int round = 0; round < 300; ++round) {
        std::vector<uint8_t> input(2000);
        std::ranges::generate(input, std::ref(random));
        succeeded += converse(input);
    }
    EXPECT_GT(succeeded, 3000) << "the conversations no longer get past the first checks";
}

TEST(BadInput, EnvelopesAreChecked) {
    EXPECT_THROW(decode({.type = std::variant_size_v<Request>}), Malformed);
    EXPECT_THROW(decode(encode({}, LoadModule{}, mostTailBytes + 1)), Malformed);
    EXPECT_THROW(decode(encode({}, Plain{}, mostTailBytes)), Malformed);
    EXPECT_THROW(decode(encode({.depth = 255}, Plain{}, 0)), Malformed);
    EXPECT_THROW(decode(encode({.function = {"\x1b[2J"}}, Plain{}, 0)), Malformed);
}

TEST(BadInput, SizesThatWrapAreRefused) {
    Session session;
    const uint64_t buffer = session.value(Allocate{4096});
    EXPECT_EQ(session.error(Allocate{~0ULL}), cudaErrorMemoryAllocation);
    EXPECT_EQ(session.error(Fill{.to = {buffer, 1ULL << 63}, .box = {4, 3}, .valueBytes = 1}), cudaErrorInvalidValue);
    EXPECT_EQ(session.error(Fill{.to = {buffer + 8, ~0ULL}, .box = {~0ULL - 3}, .valueBytes = 1}),
              cudaErrorInvalidValue);
    EXPECT_EQ(session.error(Chunk{}), cudaErrorInvalidValue);
    EXPECT_EQ(session.ask(LoadModule{}, "no fat binary at all").header.error, cudaErrorInvalidPtx);
}

TEST(BadInput, TheClientCannotShrinkSharedMemory) {
    Session session;
    const Reply reply = session.ask(Allocate{8192, Memory::managed});
    ASSERT_TRUE(reply.descriptor);
    EXPECT_NE(ftruncate(reply.descriptor.get(), 0), 0);
}

struct SocketPair {
    SocketPair() {
        std::array<int, 2> ends{};
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
        ours = Descriptor(ends[0]);
        theirs = Descriptor(ends[1]);
    }
    Descriptor ours, theirs;
};

void sendCommand(const SocketPair& control, const std::string& json) {
    sendAll(control.ours.get(), {bytesOf(std::array<uint64_t, 2>{json.size(), 0}), std::as_bytes(std::span(json))});
}

std::string nextAnswer(const SocketPair& control) {
    std::array<uint64_t, 2> sizes{};
    receiveAll(control.ours.get(), writableBytesOf(sizes));
    std::string json(sizes[0], '\0');
    receiveAll(control.ours.get(), std::as_writable_bytes(std::span(json)));
    return json;
}

TEST(BadInput, GarbageEndsTheClientsSessionAndNotTheGraders) {
    const SocketPair control;
    const SocketPair client;
    Server server;
    sendCommand(control,
                R"({"command": "start", "library_folders": [], "registers": {}, "debug_twins": [],
                             "cores": 1, "trace_calls": false, "trace_buffers": false, "devices": [{}]})");
    ASSERT_TRUE(server.start(control.theirs.get()));
    EXPECT_EQ(nextAnswer(control), "{}");
    std::thread graderSide([&] { server.serveGrader(control.theirs.get()); });
    std::thread clientSide([&] { server.serveClient(client.theirs.get()); });

    sendCommand(control, R"({"command": "read", "address": 8, "size": 8})");
    sendAll(client.ours.get(), {std::vector(sizeof(RequestHeader), std::byte{0xFF})});
    ReplyHeader reply;
    EXPECT_FALSE(receiveAll(client.ours.get(), writableBytesOf(reply)));
    EXPECT_NE(nextAnswer(control).find("no live buffer"), std::string::npos);
    sendCommand(control, R"({"command": "report", "leaks": true, "ended": true})");
    EXPECT_NE(nextAnswer(control).find("a request of unknown type"), std::string::npos);

    shutdown(control.ours.get(), SHUT_RDWR);
    graderSide.join();
    clientSide.join();
}

}  // namespace
}  // namespace cudalab::device
