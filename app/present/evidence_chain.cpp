#include "app/present/evidence_chain.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

std::string assertionInWords(const Assertion& assertion, const Times& times) {
    if (const auto* summary = std::get_if<SummaryAssertion>(&assertion))
        return fmt::format("recorded as {} at {}", nameOf(summary->verdict),
                           times.brief(summary->observedAt));
    const auto& receipt = std::get<ReceiptAssertion>(assertion);
    return fmt::format("recorded as {} at {}", outcomeInWords(receipt.outcome),
                       times.brief(receipt.observedAt));
}

EvidenceLink sourceLink(const Citation& source, const Record& record, const Times& times) {
    return {.kind = "Source",
            .title = source.label,
            .detail = fmt::format("observed {} · {}", times.brief(source.observedAt), record.owner),
            .url = source.url};
}

void addErrors(const Quality& quality, std::vector<EvidenceLink>& links) {
    for (const Issue& issue : quality.issues)
        if (issue.severity == Severity::Error)
            links.push_back({"Issue", issue.message, issue.path, Tone::Bad});
}

void addClaim(const Claim& claim, const Record& record, const Times& times,
              std::vector<EvidenceLink>& links) {
    links.push_back({"Claim", claim.text});
    if (claim.operational)
        links.back().detail = assertionInWords(*claim.operational, times);
    for (const std::string& id : claim.sourceIds)
        if (const Citation* source = record.source(id))
            links.push_back(sourceLink(*source, record, times));
}

void followRecord(const Record& record, std::string_view kind, const Times& times, EvidenceChain& chain) {
    const Quality quality = qualityAt(record, times.asOf);
    chain.links.push_back({kind, record.id, validityInWords(validityOf(record), times),
                           quality.state == QualityState::Valid ? Tone::Muted : toneOf(quality.state),
                           Subject::record(record.id)});
    addErrors(quality, chain.links);
    for (const Claim& claim : record.claims)
        if (claim.operational)
            addClaim(claim, record, times, chain.links);
    chain.textHeading = "Record";
    chain.text = record.content;
}

EvidenceLink runLink(std::string_view kind, const Run& run, const Times& times) {
    EvidenceLink link{.kind = kind, .subject = Subject::of(run), .url = run.url};
    const bool open = run.isOpenAt(times.asOf);
    link.title = "Started " + times.brief(run.anchor());
    if (!open)
        link.title = fmt::format("Run {} at {}", outcomeInWords(run), times.brief(*run.endedAt));
    std::vector<std::string> parts;
    if (run.startedAt)
        parts.push_back((open ? "open for " : "took ") +
                        lengthInWords(std::min(times.asOf, run.endOrNever()) - *run.startedAt));
    if (run.exitCode && !open)
        parts.push_back(fmt::format("exit status {}", *run.exitCode));
    parts.push_back(withPrefix("on ", run.host));
    link.detail = joinedParts(parts);
    return link;
}

EvidenceLink scheduleLink(const LaneVerdict& verdict, const Times& times) {
    const LaneSettings& settings = verdict.lane->settingsAt(times.asOf);
    EvidenceLink link{"Schedule", "No due time", scheduleInWords(settings.schedule)};
    if (verdict.dueAt)
        link.title = "Due " + times.brief(*verdict.dueAt);
    if (settings.schedule.kind() == Schedule::Kind::Once)
        link.detail = "its one declared due time";
    else if (settings.schedule.kind() != Schedule::Kind::None)
        link.detail += " · grace " + formatDuration(settings.grace);
    return link;
}

} // namespace

EvidenceChain chainFor(const LaneVerdict& verdict, const RecordSet& records, const Times& times) {
    EvidenceChain chain{{scheduleLink(verdict, times)}};
    const std::string pauseEnds = textOr(times.briefIfAny(unlessNever(verdict.pausedUntil)), "resumed");
    if (verdict.reason == Reason::Paused)
        chain.links.push_back({"Pause", "Until " + pauseEnds, "due times in a pause are excused"});
    if (verdict.running())
        chain.links.push_back(runLink("Open run", *verdict.open, times));

    const auto results = verdict.lane->resultsBy(times.asOf);
    const Run* run = verdict.deciding;
    if (run == nullptr && !results.empty())
        run = results.back();
    if (run == nullptr) {
        chain.links.push_back({"Receipt", "None", "no run has finished",
                               isTrouble(verdict.state()) ? toneOf(verdict.reason) : Tone::Muted});
        return chain;
    }
    if (verdict.state() == LaneState::Missing)
        chain.links.push_back({"Receipt", "None", laneDetail(verdict, times), toneOf(verdict.reason)});
    const bool decides = verdict.state() == LaneState::Healthy || verdict.state() == LaneState::Attention;
    const std::string_view kind = decides ? "Receipt" : "Earlier receipt";
    if (const Record* record = run->recordId.empty() ? nullptr : records.find(run->recordId)) {
        followRecord(*record, kind, times, chain);
        return chain;
    }

    chain.links.push_back(runLink(kind, *run, times));
    if (!run->summary.empty())
        chain.links.push_back({"Claim", run->summary, "reported by the run"});
    if (decides && run->outcome == Outcome::Success && verdict.validUntil < never)
        chain.links.push_back({"Validity", validityInWords({verdict.validUntil}, times)});
    // An older run's output must not pass for that of the run which is hung or missing.
    const bool isHung = verdict.reason == Reason::Hung;
    const Run& shown = isHung ? *verdict.open : *run;
    chain.textHeading = decides || isHung ? "Output" : "Earlier output";
    chain.text = shown.output;
    chain.textIsOf = Subject::of(shown);
    return chain;
}

EvidenceChain chainFor(const Dashboard& dashboard, const RecordSet& records, const Times& times) {
    EvidenceChain chain;
    if (const Record* record = dashboard.recordId.empty() ? nullptr : records.find(dashboard.recordId))
        followRecord(*record, "Record", times, chain);
    else
        chain.links.push_back(
            {"Verdict",
             fmt::format("Said {} at {}", nameOf(dashboard.verdict), times.brief(dashboard.observedAt)),
             validityInWords(dashboard.validity, times)});
    return chain;
}

std::optional<Piece> badNewsIn(const Record& record) {
    for (const Claim& claim : record.claims) {
        if (!claim.operational)
            continue;
        const auto* receipt = std::get_if<ReceiptAssertion>(&*claim.operational);
        if (receipt != nullptr && receipt->outcome != Outcome::Success)
            return Piece{std::string(outcomeInWords(receipt->outcome)), toneOf(receipt->outcome)};
        const auto* summary = std::get_if<SummaryAssertion>(&*claim.operational);
        if (summary != nullptr && summary->verdict != Verdict::Healthy)
            return Piece{"said attention", Tone::Bad};
    }
    return std::nullopt;
}

std::vector<EvidenceLink> traceOf(const Record& record, const Times& times) {
    std::vector<EvidenceLink> links;
    addErrors(qualityAt(record, times.asOf), links);
    for (const Claim& claim : record.claims)
        addClaim(claim, record, times, links);
    for (const Citation& source : record.sources) {
        if (!record.isPage() && claimsSupportedBy(source, record).empty()) {
            links.push_back(sourceLink(source, record, times));
            links.back().kind = "Source of no claim";
        }
    }
    if (const auto& receipt = record.receipt)
        links.push_back(
            {record.isPage() ? "File" : "Ingested from", receipt->documentPath,
             fmt::format("{} · SHA-256 {}", counted(receipt->byteLength, "byte"), receipt->contentSha256)});
    return links;
}

} // namespace stillgreen
