// The host's writes to managed and pinned memory cannot be seen. But a page that nobody has touched is still a hole in
// the buffer's file, and surely holds no value.
#pragma once

#include <map>

#include "memory/address_space.hpp"
#include "protocol/socket.hpp"

namespace cudalab::device {

class UntouchedPages {
public:
    // Makes the fresh allocation undefined, unless too many are watched already.
    void watch(Allocation& allocation, const protocol::Descriptor& file);
    void forget(Allocation& allocation) { watched_.erase(&allocation); }
    // Defines every page that has been touched since.
    void update();

private:
    struct Watched {
        protocol::Descriptor file;
        int64_t blocks = 0;
    };

    std::map<Allocation*, Watched> watched_;
};

}  // namespace cudalab::device
