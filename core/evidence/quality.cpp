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

} // namespace

Validity validityOf(const Record& record) {
    return {record.validUntil, !evidenceErrors(record).empty()};
}

Quality qualityAt(const Record& record, Instant instant) {
    Quality quality{.issues = evidenceErrors(record)};
    quality.state = Validity{record.validUntil, !quality.issues.empty()}.stateAt(instant);
    if (Validity{record.validUntil}.stateAt(instant) == QualityState::Degraded)
        quality.issues.push_back({IssueCode::StaleRecord, Severity::Warning,
                                  fmt::format("The record expired at {}.", formatInstant(record.validUntil)),
                                  "validUntil"});
    return quality;
}

Quality qualityOf(const MalformedRecord& record) {
    const Problem& problem = record.problem;
    return {.issues = {{IssueCode::MalformedRecord, Severity::Error,
                        fmt::format("The record is malformed: {}.", problem.message),
                        problem.where.path.empty() ? "record" : problem.where.path}}};
}

} // namespace stillgreen
