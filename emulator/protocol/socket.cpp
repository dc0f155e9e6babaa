#include "protocol/socket.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace cudalab::protocol {
namespace {

struct alignas(cmsghdr) Attachment {
    std::array<std::byte, CMSG_SPACE(sizeof(int))> bytes{};

    void offerTo(msghdr& message) {
        message.msg_control = bytes.data();
        message.msg_controllen = bytes.size();
    }
};

}  // namespace

bool sendAll(int socket, std::initializer_list<Bytes> parts, int descriptor) {
    std::array<iovec, 8> vectors{};
    msghdr message{.msg_iov = vectors.data()};
    for (const Bytes part : parts)
        if (!part.empty()) vectors.at(message.msg_iovlen++) = {const_cast<std::byte*>(part.data()), part.size()};
    Attachment attachment;
    if (descriptor >= 0) {
        attachment.offerTo(message);
        cmsghdr* header = CMSG_FIRSTHDR(&message);
        header->cmsg_len = CMSG_LEN(sizeof(int));
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    }
    while (message.msg_iovlen > 0) {
        const ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) return false;
        message.msg_control = nullptr;
        message.msg_controllen = 0;
        for (auto left = static_cast<size_t>(sent); left > 0;) {
            iovec& first = *message.msg_iov;
            const size_t taken = std::min(left, first.iov_len);
            first = {static_cast<std::byte*>(first.iov_base) + taken, first.iov_len - taken};
            left -= taken;
            if (first.iov_len == 0) ++message.msg_iov, --message.msg_iovlen;
        }
    }
    return true;
}

bool receiveAll(int socket, std::span<std::byte> bytes, Descriptor* descriptor) {
    while (!bytes.empty()) {
        iovec vector{bytes.data(), bytes.size()};
        msghdr message{.msg_iov = &vector, .msg_iovlen = 1};
        Attachment attachment;
        if (descriptor != nullptr) attachment.offerTo(message);
        const ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
        if (received < 0 && (errno == EAGAIN || errno == EINTR)) {
            // A thread that sleeps in recvmsg is also woken, for nothing, when the peer reads.
            pollfd readable{socket, POLLIN, 0};
            poll(&readable, 1, -1);
            continue;
        }
        if (received <= 0) return false;
        if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && descriptor != nullptr) {
            int number = -1;
            std::memcpy(&number, CMSG_DATA(header), sizeof number);
            *descriptor = Descriptor(number);
        }
        bytes = bytes.subspan(received);
    }
    return true;
}

}  // namespace cudalab::protocol
