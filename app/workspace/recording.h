#pragma once

#include "app/workspace/workspace.h"

namespace stillgreen {

/// What was put into the ledger, in a sentence, and anything that its author should know.
struct Recorded {
    Event event;
    bool isNew = false; ///< False if the ledger had it already.
    std::string sentence;
    std::string hint;
};

/// Stores one event. A pause, a resumption or a retirement must be of a lane that is there.
[[nodiscard]] Result<Recorded> recordEvent(const Ledger& ledger, const Event& event, Instant now);

struct Imported {
    std::size_t lanes = 0;
    std::size_t events = 0;
    std::optional<Appended> appended; ///< Empty after a dry run.
};

/// Stores the events of all the files, or of none.
[[nodiscard]] Result<Imported> importFiles(const Ledger& ledger, std::span<const std::string> paths,
                                           const ReadOptions& options, bool dryRun);

/// For a lane that a run has just brought into being.
[[nodiscard]] std::string undeclaredLaneHint(std::string_view lane);

} // namespace stillgreen
