#pragma once

#include <compare>
#include <string>

namespace stillgreen {

/// Who made a change. Any two actors compare equal, so that a change is the same event whoever stores it. To
/// tell people apart, compare `name`.
struct Actor {
    std::string name; ///< Empty if no person is known to have made the change.

    bool operator==(const Actor& /*other*/) const { return true; }
    std::strong_ordering operator<=>(const Actor& /*other*/) const { return std::strong_ordering::equal; }
};

} // namespace stillgreen
