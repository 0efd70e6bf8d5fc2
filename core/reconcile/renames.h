#pragma once

#include "core/events/events.h"

#include <map>

namespace stillgreen {

/// Which ids are one lane's. An id that a lane once had goes on meaning that lane.
class Renames {
public:
    /// From the renames among `events`.
    [[nodiscard]] static Renames among(std::span<const Event> events);

    const std::string& currentId(const std::string& id) const;
    /// Of the lane with that current id, oldest first.
    std::vector<std::string> formerIds(const std::string& id) const;
    /// The current id of that lane, then its former ones.
    std::vector<std::string> allIds(const std::string& id) const;

private:
    std::map<std::string, std::string> current_;
    std::map<std::string, std::vector<std::string>>
        ids_; ///< By current id, in the order in which they were first used.
};

} // namespace stillgreen
