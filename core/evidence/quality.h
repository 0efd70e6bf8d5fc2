#pragma once

#include "core/evidence/record.h"

namespace stillgreen {

/// Worst first, but for the last: that of a page which does not say how long it holds.
enum class QualityState { Invalid, Degraded, Valid, Unstated };

constexpr auto namesOf(QualityState /*tag*/) {
    return nameList("invalid", "degraded", "valid", "unstated");
}

/// The state that a record ranks as. Age alone does not bury a page.
constexpr QualityState tierOf(QualityState state) {
    return state == QualityState::Unstated ? QualityState::Valid : state;
}

/// Whether it has expired, or has errors.
constexpr bool isStale(QualityState state) {
    return tierOf(state) != QualityState::Valid;
}

enum class IssueCode { MalformedRecord, MissingProvenance, UnsupportedClaim, StaleRecord };

constexpr auto namesOf(IssueCode /*tag*/) {
    return nameList("malformed_record", "missing_provenance", "unsupported_claim", "stale_record");
}

enum class Severity { Error, Warning };

constexpr auto namesOf(Severity /*tag*/) {
    return nameList("error", "warning");
}

struct Issue {
    IssueCode code = IssueCode::MalformedRecord;
    Severity severity = Severity::Error;
    std::string message;
    std::string path; ///< Inside the record.
};

struct Quality {
    QualityState state = QualityState::Invalid;
    std::vector<Issue> issues;
};

/// All that a record's state depends on, small enough to keep for each of a million.
struct Validity {
    Instant until = never;
    bool hasErrors = false;
    bool isWithdrawn = false; ///< A page that is deprecated or superseded.
    bool isUnstated = false;

    QualityState stateAt(Instant instant) const {
        return hasErrors                        ? QualityState::Invalid
               : isWithdrawn || until < instant ? QualityState::Degraded
               : isUnstated                     ? QualityState::Unstated
                                                : QualityState::Valid;
    }

    bool operator==(const Validity&) const = default;
};

[[nodiscard]] Validity validityOf(const Record& record);

/// The first instant after `asOf` at which a record's state changes, or `never`.
[[nodiscard]] Instant lapseOf(const Record& record, Instant asOf);

/// The issues come in the order, and with the messages, that the snapshot format fixes.
[[nodiscard]] Quality qualityAt(const Record& record, Instant instant);
[[nodiscard]] Quality qualityOf(const MalformedRecord& record);

} // namespace stillgreen
