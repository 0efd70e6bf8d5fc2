#include "core/reconcile/schedule_changes.h"

#include <algorithm>

namespace stillgreen {

std::vector<Instant> scheduleChangesIn(std::span<const Declaration> history) {
    std::vector<Instant> changes;
    const Schedule* current = nullptr;
    for (const Declaration& declaration : history) {
        const Schedule& schedule = declaration.settings.schedule;
        if (current != nullptr && schedule != *current)
            changes.push_back(declaration.at);
        if (current != nullptr || schedule.kind() != Schedule::Kind::None)
            current = &schedule;
    }
    return changes;
}

std::span<const Instant> unmendedChanges(std::span<const Instant> changes, Instant mendedAt, Instant asOf) {
    const auto end = std::ranges::upper_bound(changes, asOf);
    return {std::upper_bound(changes.begin(), end, mendedAt), end};
}

} // namespace stillgreen
