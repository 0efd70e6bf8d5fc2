#pragma once

#include <string>
#include <vector>

namespace stillgreen {

/// The lanes that a narrowed ledger has. A lane is inside if its current id matches one of `lanes`, or its
/// newest settings have one of `tags`. Its former ids and its whole history are then inside too.
struct LaneScope {
    std::vector<std::string> lanes; ///< Ids, or shell patterns in which `*` matches a slash too.
    std::vector<std::string> tags;

    auto operator<=>(const LaneScope&) const = default;
};

} // namespace stillgreen
