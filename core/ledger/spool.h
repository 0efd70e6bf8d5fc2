#pragma once

#include "core/events/events.h"

namespace stillgreen {

/// Events that wait in files because their ledger could not be written. A spool lies beside its
/// ledger if it can; else in the user's state folder; else, as when that disk is full, in /tmp.
class Spool {
public:
    /// One that takes nothing.
    Spool() = default;
    [[nodiscard]] static Spool beside(const std::string& ledgerPath);
    /// For a server, which has no folder to lie beside. `name` must hold no secret.
    [[nodiscard]] static Spool forServer(std::string_view name);

    /// Durably, in the first place that takes it. Returns the file.
    [[nodiscard]] Result<std::string> add(const Event& event) const;

    /// The files that are waiting, in every place.
    [[nodiscard]] std::vector<std::string> files() const;

    /// Empty if the file has gone since it was listed, which means that it has been delivered.
    [[nodiscard]] static Result<std::optional<Event>> read(const std::string& file);

    static void remove(const std::string& file);

private:
    std::vector<std::string> folders_;
};

} // namespace stillgreen
