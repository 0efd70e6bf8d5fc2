#include "core/evidence/quality.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

std::vector<Issue> evidenceErrors(const Record& record) {
    std::vector<Issue> errors;
    if (record.sources.empty())
        errors.push_back(
            {IssueCode::MissingProvenance, Severity::Error, "The record declares no sources.", "sources"});
    for (std::size_t index = 0; index < record.claims.size(); ++index) {
        const auto report = [&](IssueCode code, std::string message) {
            errors.push_back(
                {code, Severity::Error, std::move(message), fmt::format("claims.{}.sourceIds", index)});
        };
        const Claim& claim = record.claims[index];
        if (claim.sourceIds.empty())
            report(IssueCode::MissingProvenance, "The claim has no supporting source IDs.");
        for (const std::string& id : claim.sourceIds)
            if (record.source(id) == nullptr)
                report(IssueCode::UnsupportedClaim,
                       fmt::format("The claim references undeclared source \"{}\".", id));
    }
    return errors;
}

Validity validityWith(const Record& record, bool hasErrors) {
    const bool mayBeUnstated = record.isPage() || record.kind == RecordKind::Note;
    return {record.validUntil, hasErrors, !record.page.status.empty(),
            mayBeUnstated && record.validUntil == never};
}

std::string expiryMessage(const Record& record) {
    if (!record.expiry())
        return "The page has no date that can be read, so nothing shows that it is current.";
    return fmt::format("The {} at {}.", record.isPage() ? "page was due for review" : "record expired",
                       formatInstant(record.validUntil));
}

} // namespace

Validity validityOf(const Record& record) {
    return validityWith(record, !evidenceErrors(record).empty());
}

Instant lapseOf(const Record& record, Instant asOf) {
    return record.validUntil >= asOf ? std::min(record.validUntil + tick, never) : never;
}

Quality qualityAt(const Record& record, Instant instant) {
    Quality quality{.issues = evidenceErrors(record)};
    quality.state = validityWith(record, !quality.issues.empty()).stateAt(instant);
    if (!record.page.status.empty())
        quality.issues.push_back({IssueCode::StaleRecord, Severity::Warning,
                                  fmt::format("The page is {}.", record.page.status), "status"});
    if (Validity{record.validUntil}.stateAt(instant) == QualityState::Degraded)
        quality.issues.push_back(
            {IssueCode::StaleRecord, Severity::Warning, expiryMessage(record), "validUntil"});
    return quality;
}

Quality qualityOf(const MalformedRecord& record) {
    const Problem& problem = record.problem;
    return {.issues = {{IssueCode::MalformedRecord, Severity::Error,
                        fmt::format("The record is malformed: {}.", problem.message),
                        problem.where.path.empty() ? "record" : problem.where.path}}};
}

} // namespace stillgreen
