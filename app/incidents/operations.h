#pragma once

#include "app/operation/operation.h"

/// The incidents feature: the operations that list incidents, acknowledge them and add notes to them.
namespace stillgreen {

[[nodiscard]] Operations incidentOperations();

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

struct AddNote {
    std::string lane;
    std::string note;
    std::string by; ///< By default, the caller's name.
    std::optional<Instant> at;

    static Operation operation();
};

} // namespace stillgreen
