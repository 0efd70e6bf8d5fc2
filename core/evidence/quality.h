#pragma once

#include "core/evidence/record.h"

namespace stillgreen {

/// Worst first.
enum class QualityState { Invalid, Degraded, Valid };

constexpr auto namesOf(QualityState /*tag*/) {
    return nameList("invalid", "degraded", "valid");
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

    QualityState stateAt(Instant instant) const {
        return hasErrors         ? QualityState::Invalid
               : until < instant ? QualityState::Degraded
                                 : QualityState::Valid;
    }

    bool operator==(const Validity&) const = default;
};

[[nodiscard]] Validity validityOf(const Record& record);

/// The issues come in the order, and with the messages, that the snapshot format fixes.
[[nodiscard]] Quality qualityAt(const Record& record, Instant instant);
[[nodiscard]] Quality qualityOf(const MalformedRecord& record);

} // namespace stillgreen
