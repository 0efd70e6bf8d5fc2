#pragma once

#include "app/operation/operation.h"

/// The incidents feature: the operations that list incidents, acknowledge them, add notes to them and hand
/// them over.
namespace stillgreen {

[[nodiscard]] Operations incidentOperations();

/// The lane's incident `id`, or its latest one if `id` is empty, as it stood at `at`. It may have closed.
[[nodiscard]] Result<Incident> incidentOfLane(const Ledger& ledger, const std::string& lane,
                                              std::string_view id, Instant at);

/// Acknowledges a lane's open incident.
struct Acknowledge {
    std::string lane;
    std::string note;
    std::optional<Duration> length;
    std::string by; ///< By default, the caller's name.
    std::optional<Instant> at;
    std::string incident; ///< If not empty, the id that the open incident has to have.

    static Operation operation();
};

/// Takes back the acknowledgement of a lane's open incident, whoever gave it.
struct Unacknowledge {
    std::string lane;
    std::string note;
    std::string by; ///< By default, the caller's name.
    std::optional<Instant> at;

    static Operation operation();
};

/// Adds a note to an incident, which may have closed.
struct AddNote {
    std::string lane;
    std::string note;
    std::string by; ///< By default, the caller's name.
    std::optional<Instant> at;
    std::string incident; ///< The incident's id. By default, the lane's latest incident.

    static Operation operation();
};

} // namespace stillgreen
