#include <sys/socket.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/server.hpp"

namespace cudalab::device {

using namespace protocol;

// The lock is not held while the socket is used, so a client that stalls cannot stall the grader.
void Server::serveClient(int clientSocket) {
    Runtime& runtime = runtime_.value();
    try {
        for (RequestHeader header; receiveAll(clientSocket, writableBytesOf(header));) {
            Message message = decode(header);
            if (!receiveAll(clientSocket, message.tail)) break;
            std::unique_lock lock(mutex_);
            const Reply reply = runtime.answer(std::move(message));
            lock.unlock();
            if (!sendAll(clientSocket,
                         {bytesOf(reply.header), reply.data, std::as_bytes(std::span(reply.protections)),
                          std::as_bytes(std::span(reply.output)), std::as_bytes(std::span(reply.errorOutput))},
                         reply.descriptor.get()))
                break;
        }
    } catch (const Malformed& error) {
        const std::lock_guard lock(mutex_);
        runtime.complain(concat("the program sent the device ", error.what()));
    }
    shutdown(clientSocket, SHUT_RDWR);
}

}  // namespace cudalab::device
