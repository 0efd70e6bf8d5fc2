#include "core/base/deadline.h"

#include <algorithm>

#include <poll.h>

namespace stillgreen {

std::chrono::milliseconds Deadline::left() const {
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::max(at_ - Clock::now(), Clock::duration::zero()));
}

bool Deadline::await(int descriptor, short events) const {
    constexpr std::chrono::milliseconds longestPoll = std::chrono::hours(1);
    for (pollfd watched{descriptor, events, 0}; !passed();)
        if (::poll(&watched, 1, static_cast<int>(std::min(left(), longestPoll).count())) > 0)
            return true;
    return false;
}

} // namespace stillgreen
