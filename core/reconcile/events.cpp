#include "core/reconcile/events.h"

#include "core/base/overloaded.h"

namespace stillgreen {

Instant instantOf(const Event& event) {
    return std::visit(Overloaded{[](const Run& run) { return run.endedAt.value_or(run.anchor()); },
                                 [](const Dashboard& dashboard) { return dashboard.observedAt; },
                                 [](const auto& other) { return other.at; }},
                      event);
}

std::string_view subjectOf(const Event& event) {
    return std::visit(
        [](const auto& each) -> std::string_view {
            if constexpr (requires { each.lane; })
                return each.lane;
            else
                return {};
        },
        event);
}

} // namespace stillgreen
