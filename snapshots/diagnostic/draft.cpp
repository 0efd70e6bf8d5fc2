#include "snapshots/diagnostic/draft.h"

#include "core/base/text.h"
#include "core/net/url.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

/// A URN for evidence that has no URL of its own.
std::string urnFor(std::string_view recordId) {
    return "urn:stillgreen:" + percentEncoded(recordId);
}

std::string_view pastTense(Outcome outcome) {
    constexpr auto phrases = nameList("failed", "finished without publishing", "succeeded", "was skipped");
    return phrases.at(static_cast<std::size_t>(outcome));
}

/// Whether `url` is safe to put in a snapshot. Other readers parse each link as a browser would, and refuse a
/// bad host or port.
bool isLink(const std::string& url) {
    if (!isAbsoluteUrl(url))
        return false;
    const std::string scheme = asciiLower(url.substr(0, url.find(':')));
    const std::string rest = url.substr(scheme.size() + 1);
    const bool hasHost =
        isOneOf(scheme, "http https ftp ws wss") || (rest.starts_with("//") && !rest.starts_with("///"));
    return !hasHost || !http::originOf("http:" + rest).empty();
}

std::string contentOf(const Run& run) {
    if (!run.output.empty())
        return run.output;
    return run.outputIsCut ? "The output was left out." : "No output was recorded.";
}

} // namespace

std::string receiptId(const Run& run) {
    return run.recordId.empty() ? run.lane + '@' + formatInstant(*run.endedAt) : run.recordId;
}

Record receiptRecord(const Run& run, std::string_view label, Instant validUntil) {
    const std::string id = receiptId(run);
    const std::string statement =
        fmt::format("{} {} at {}{}.", label, pastTense(run.outcome), formatInstant(*run.endedAt),
                    run.exitCode.value_or(0) != 0 ? fmt::format(", with exit status {}", *run.exitCode) : "");
    return {.id = id,
            .title = fmt::format("{} run receipt", label),
            .summary = run.summary.empty() ? statement : run.summary,
            .content = contentOf(run),
            .tags = {"run-receipt", run.lane, std::string(nameOf(run.outcome))},
            .owner = run.host.empty() ? run.lane : run.host,
            .updatedAt = *run.endedAt,
            .validUntil = std::clamp(validUntil, distantPast, never - tick),
            .sources = {{"run",
                         run.id.empty() ? fmt::format("Run of {}", label)
                                        : fmt::format("Run {} of {}", run.id, label),
                         isLink(run.url) ? run.url : urnFor(id), *run.endedAt}},
            .claims = {{statement, {"run"}, ReceiptAssertion{run.lane, *run.endedAt, run.outcome}}}};
}

Record dashboardRecord(const Dashboard& dashboard, std::string about, std::vector<DueLane> lanes) {
    const std::string id = dashboard.recordId.empty() ? "dashboard" : dashboard.recordId;
    const std::string statement = fmt::format("{} said {} at {}.", dashboard.name, nameOf(dashboard.verdict),
                                              formatInstant(dashboard.observedAt));
    return {.id = id,
            .title = dashboard.name,
            .summary = statement,
            .content = std::move(about),
            .tags = {"dashboard"},
            .owner = dashboard.name,
            .updatedAt = dashboard.observedAt,
            .validUntil = std::min(dashboard.validity.until, never - tick),
            .sources = {{"dashboard", dashboard.name, urnFor(id), dashboard.observedAt}},
            .claims = {{statement,
                        {"dashboard"},
                        SummaryAssertion{dashboard.observedAt, dashboard.verdict, std::move(lanes)}}}};
}

SnapshotDraft::SnapshotDraft(std::string question, Instant asOf) : scenario_{std::move(question), asOf} {}

void SnapshotDraft::addLane(DueLane lane) {
    scenario_.lanes.push_back(std::move(lane));
}

Scenario::Receipt citationOf(const Record& record) {
    const auto& assertion = std::get<ReceiptAssertion>(*record.claims.front().operational);
    return {record.id, assertion.laneId, assertion.observedAt, assertion.outcome};
}

void SnapshotDraft::addReceipt(Record record) {
    scenario_.receipts.push_back(citationOf(record));
    records_.push_back(std::move(record));
}

Result<Snapshot> SnapshotDraft::finish(const Dashboard& dashboard, std::string about) && {
    if (scenario_.lanes.empty())
        return fail(
            ProblemCode::NoLanes,
            fmt::format("there is no lane at {}, and a snapshot needs one", formatInstant(scenario_.asOf)),
            "Declare a lane first, or choose a later instant.");
    records_.front() = dashboardRecord(dashboard, std::move(about), scenario_.lanes);
    // A draft has all of its lanes' receipts, so it must not be taken for an export.
    records_.front().sources.front().url = urnFor("draft/" + records_.front().id);
    scenario_.summary = {records_.front().id, dashboard.observedAt, dashboard.verdict};
    return Snapshot::from(std::move(scenario_), std::move(records_));
}

bool wasExported(const Record& dashboard) {
    return !dashboard.sources.empty() && dashboard.sources.front().url == urnFor(dashboard.id);
}

} // namespace stillgreen
