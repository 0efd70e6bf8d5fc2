#pragma once

#include "core/reconcile/lane.h"

#include <unordered_map>

/// What lanes need of one another.
namespace stillgreen {

/// The lanes of a fleet, by position, and which of them need which. Nothing here recurses, since a chain
/// may be as long as the fleet.
class NeedsGraph {
public:
    explicit NeedsGraph(std::vector<const Lane*> lanes);

    /// By its id or a former one.
    std::optional<std::size_t> find(std::string_view id) const;
    /// The lanes that this one needs at `instant`, and its source, but for any that are not here.
    std::vector<std::size_t> neededBy(std::size_t lane, Instant instant) const;

    /// Every lane, each after all that it has ever needed. Those that have needed one another, at
    /// different times, come last.
    const std::vector<std::size_t>& inputsFirst() const { return order_; }

    /// Refuses lanes that need one another at any one instant.
    [[nodiscard]] Result<void> requireNoCycle() const;

private:
    std::vector<std::size_t> cycleAt(Instant instant) const;

    std::vector<const Lane*> lanes_;
    std::unordered_map<std::string_view, std::size_t> positions_;
    std::vector<std::size_t> order_;
    std::size_t sorted_ = 0; ///< How many of `order_` are in their place.
};

/// Tells each lane how the lanes that it needs stood when each of its successes began. A cycle is refused.
[[nodiscard]] Result<void> noteInputs(std::span<const std::shared_ptr<Lane>> lanes);

} // namespace stillgreen
