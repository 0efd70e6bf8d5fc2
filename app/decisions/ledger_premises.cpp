#include "app/decisions/ledger_premises.h"

#include "app/decisions/checking.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/reconcile/history.h"
#include "core/reconcile/owing.h"
#include "snapshots/documents/document.h"
#include "snapshots/documents/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen {
namespace {

/// A hash of what a record says. Renewing its validity or its sources does not change it.
std::string versionOf(const Record& record) {
    std::string text;
    const auto add = [&](const std::string& part) { text += fmt::format("{} {}", part.size(), part); };
    add(record.title);
    add(record.summary);
    add(record.content);
    for (const Claim& claim : record.claims)
        add(claim.text);
    if (!record.page.status.empty())
        add(record.page.status);
    return shortHash(text);
}

/// A fleet with those of `ids` that exist, and perhaps other lanes.
Result<std::shared_ptr<const Fleet>> lanesAt(const Workspace& workspace, std::vector<std::string> ids,
                                             Instant from, Instant to) {
    if (workspace.ledger() != nullptr)
        return std::make_shared<const Fleet>(TRY(workspace.ledger()->read({from, to, std::move(ids)})));
    return workspace.hasLanes() ? workspace.fleet({distantPast, never}) : std::make_shared<const Fleet>();
}

/// When the lane's present trouble began. Empty if it is not in trouble at `asOf`.
Result<std::optional<Instant>> troubleBegan(const Workspace& workspace, const Lane& lane, Instant asOf) {
    const Run* success = lane.lastSuccessBy(asOf);
    const Instant from = success != nullptr ? *success->endedAt : distantPast;
    const auto fleet = TRY(lanesAt(workspace, {lane.id()}, from, asOf));
    std::optional<Instant> began;
    for (const LaneHistory& history :
         historyOf(*fleet, std::max(from, fleet->horizon), asOf, std::array{lane.id()}).lanes)
        for (const auto& [at, reason] : history.changes)
            if (reason && isTrouble(stateOf(*reason)))
                began = began.value_or(at);
            else
                began.reset();
    return began;
}

Instant dueAfterDecidingRun(const LaneVerdict& verdict, Instant asOf) {
    const LaneSettings& settings = verdict.lane->settingsAt(asOf);
    const Instant slot = verdict.deciding != nullptr ? slotOf(*verdict.deciding, settings) : distantPast;
    return settings.schedule.after(slot, slot);
}

Result<Finding> findingFor(const Workspace& workspace, const Fleet& fleet, const std::string& id,
                           const Times& times, bool thisSlot) {
    const Lane* lane = fleet.lane(id);
    if (lane == nullptr)
        return Finding{FindingReason::Missing};
    Finding finding{.reason = FindingReason::Holds, .title = lane->labelAt(times.asOf), .was = "healthy"};
    if (times.asOf < fleet.horizon)
        return Finding{.reason = FindingReason::Error,
                       .title = finding.title,
                       .detail = "its runs of that time were pruned"};
    if (!lane->existsAt(times.asOf)) {
        for (const Mark& mark : lane->marks())
            if (mark.kind == EventKind::Retire && mark.host.empty() && mark.at <= times.asOf)
                finding.changedAt = mark.at;
        finding.reason = finding.changedAt ? FindingReason::Retired : FindingReason::Missing;
        return finding;
    }
    const LaneVerdict verdict = judge(*lane, times.asOf);
    finding.holdsUntil = verdict.holdsUntil;
    finding.now = verdict.state() == LaneState::Healthy ? finding.was : reasonInWords(verdict.reason);
    finding.fingerprint =
        fmt::format("{} {}", nameOf(verdict.reason),
                    formatInstant(verdict.deciding != nullptr ? verdict.deciding->anchor() : distantPast));
    if (verdict.state() == LaneState::Healthy &&
        (verdict.isInDoubt() || fleet.hasSkippedRowsAt(times.asOf))) {
        finding.reason = FindingReason::NotDue;
        finding.now = "unverified";
        finding.detail = "its evidence is incomplete, and could hide a failure";
        return finding;
    }
    if (verdict.state() == LaneState::Healthy) {
        const Instant due = thisSlot ? dueAfterDecidingRun(verdict, times.asOf) : never;
        if (due > times.asOf) {
            finding.holdsUntil = std::min(finding.holdsUntil, due);
        } else {
            finding.reason = FindingReason::NotDue;
            finding.detail = fmt::format("its run due {} has not finished", times.brief(due));
        }
        return finding;
    }
    finding.detail = laneDetail(verdict, times);
    finding.reason = FindingReason::NotDue;
    if (verdict.state() != LaneState::NotDue && verdict.reason != Reason::Unobserved) {
        finding.reason = FindingReason::Unhealthy;
        finding.changedAt = TRY(troubleBegan(workspace, *lane, times.asOf));
    }
    return finding;
}

/// Sets the finding from the record's quality. Called when its text is still the version that was relied on.
void judgeQuality(const Record& record, Instant asOf, Finding& finding) {
    const Quality quality = qualityAt(record, asOf);
    if (!isStale(quality.state)) {
        finding.reason = FindingReason::Holds;
        finding.holdsUntil = lapseOf(record, asOf);
        return;
    }
    const bool isExpired = quality.state == QualityState::Degraded;
    finding.reason = isExpired ? FindingReason::Expired : FindingReason::Invalid;
    finding.holdsUntil = never;
    if (isExpired && record.expiry() && record.validUntil < asOf)
        finding.changedAt = record.validUntil + tick;
    if (!isExpired || record.isPage())
        finding.detail = quality.issues.front().message;
}

/// The finding for a record. `versions` holds all of that record's versions, oldest first.
Finding findingFor(const Premise& premise, std::span<const RecordVersion* const> versions, Instant asOf) {
    if (versions.empty())
        return {FindingReason::Missing};
    Finding finding{.reason = FindingReason::Retired};
    for (const RecordVersion* version : versions) {
        if (version->content && versionOf(*version->content) == premise.version) {
            finding.changedAt.reset();
            finding.was = version->content->summary;
        } else if (!finding.changedAt) {
            finding.changedAt = version->at;
        }
        if (version->content)
            finding.title = version->content->title;
    }
    if (!versions.back()->content)
        return finding;
    const Record& record = *versions.back()->content;
    finding.now = record.summary;
    finding.fingerprint = versionOf(record);
    if (finding.changedAt)
        finding.reason = FindingReason::Differs;
    else
        judgeQuality(record, asOf, finding);
    return finding;
}

/// Updates the finding of a `stored` record that holds, whose file now reads as `edited`. The text is the
/// same, but dates and sources are no part of a version.
void judgeEditedDates(Record edited, const Record& stored, Instant now, Finding& finding) {
    // The ledger does not say whether a page's expiry was its own, or came from `--valid-for` or from Git.
    const bool hasLostExpiry = stored.isPage() && stored.expiry() && edited.validUntil == never;
    const bool wasRedated = edited.dated() && stored.dated() && edited.updatedAt != stored.updatedAt;
    if (hasLostExpiry && !wasRedated) {
        finding.reason = FindingReason::Error;
        finding.detail = "its page was edited, and does not say until when it is valid. Ingest it again";
        return;
    }
    if (hasLostExpiry)
        assumeValidity(edited, stored.validUntil - stored.updatedAt);
    const Instant asIngested = finding.holdsUntil;
    judgeQuality(edited, now, finding);
    if (finding.reason == FindingReason::Holds)
        finding.holdsUntil = std::min(finding.holdsUntil, asIngested);
}

/// Compares a stored record with its file, which may have been edited since it was ingested, and updates
/// `finding`.
void checkDocument(const RecordVersion& version, const CheckOptions& options, Finding& finding) {
    namespace fs = std::filesystem;
    // Only a collection that is named by its path says where its files are.
    if (!version.collection.starts_with('/'))
        return;
    std::error_code error;
    const fs::path root = version.collection;
    const fs::path file =
        fs::is_regular_file(root, error) ? root : root / version.content->receipt->documentPath;
    const bool isThere = fs::is_regular_file(file, error);
    const Record& stored = *version.content;
    const ReadOptions reading{.zone = options.zone, .now = options.now, .readsPages = stored.isPage()};
    std::optional<Record> read;
    // Whoever stored the record chose the path, so no file is read that could not have been ingested.
    if (isThere && holdsDocuments(file)) {
        const Result<std::string> bytes = readBytes(file);
        if (bytes && sha256(*bytes) == stored.receipt->contentSha256)
            return;
        read = readDocument({file.filename()}, bytes, reading, nullptr).record;
    }
    if (read && !read->isPage() && read->id != version.id)
        read.reset();
    if (read && versionOf(*read) == finding.fingerprint)
        return judgeEditedDates(*read, stored, options.now, finding);
    // Any Markdown file reads as a page, so a page's new text is not repeated to whoever stored its path.
    finding.now = stored.isPage() ? "" : textIfAny(read, &Record::summary);
    finding.fingerprint = textIfAny(read, versionOf);
    if (read || (!isThere && fs::is_directory(root, error))) {
        finding.reason = read ? FindingReason::Differs : FindingReason::Gone;
        finding.detail = fmt::format("its document, {}, has changed since it was ingested", file.string());
    } else {
        finding.reason = FindingReason::Error;
        finding.detail = fmt::format("its document, {}, cannot be read here", file.string());
    }
}

constexpr std::size_t shortestPrefix = 4;

bool mayBe(const Premise& written, PremiseKind kind) {
    return written.kind == kind || written.kind == PremiseKind::Unknown;
}

/// Picks the one premise that `written` means. It is tried as the prefix of an id only if no name matches in
/// full.
Result<Premise> choose(const Premise& written, std::vector<Premise> candidates,
                       const EntryState& entryState) {
    if (!written.version.empty())
        return written;
    if (const Entry* decision = entryState.decision(written.id);
        decision != nullptr && mayBe(written, PremiseKind::Decision))
        candidates.push_back({PremiseKind::Decision, written.id, std::string(decision->id())});
    if (candidates.empty() && written.id.size() >= shortestPrefix)
        std::ranges::copy_if(entryState.withIdPrefix(written.id), std::back_inserter(candidates),
                             [&](const Premise& each) { return mayBe(written, each.kind); });
    if (candidates.size() <= 1)
        return candidates.empty() ? written : candidates.front();
    const std::string choices = listed(transformed(candidates, &Premise::reference), "or");
    return fail(ProblemCode::Usage, fmt::format("{} could mean {}", inQuotes(written.reference()), choices),
                "Write the one that you mean in full.");
}

} // namespace

Result<std::map<Premise, Finding>> ledgerFindings(const Workspace& workspace, std::span<const Premise> lanes,
                                                  std::span<const Premise> records, const Times& times,
                                                  const CheckOptions& options) {
    std::map<Premise, Finding> findings;
    if (!lanes.empty()) {
        const auto fleet = TRY(lanesAt(workspace, transformed(lanes, &Premise::id), times.asOf, times.asOf));
        for (const Premise& lane : lanes)
            findings[lane] = TRY(findingFor(workspace, *fleet, lane.id, times, options.thisSlot));
    }
    if (!records.empty()) {
        const std::vector<RecordVersion> all = TRY(workspace.recordVersions());
        std::map<std::string_view, std::vector<const RecordVersion*>> byId;
        for (const RecordVersion& version : all)
            if (version.at <= options.asOf.value_or(never))
                byId[version.id].push_back(&version);
        const bool isLiveLedger = workspace.ledger() != nullptr && !options.asOf;
        const bool readsDocuments = isLiveLedger && (!options.offline || options.readsDocuments);
        for (const Premise& record : records) {
            Finding& finding = findings[record] = findingFor(record, byId[record.id], times.asOf);
            if (!readsDocuments || finding.reason != FindingReason::Holds)
                continue;
            if (options.callerFindings)
                finding = options.callerFindingFor(record);
            else
                checkDocument(*byId[record.id].back(), options, finding);
        }
    }
    return findings;
}

Result<Premise> resolveEntry(const std::string& reference, const EntryState& entryState) {
    return choose(Premise::fromReference(reference), {}, entryState);
}

Result<Premise> resolve(const std::string& reference, const EntryState& entryState,
                        const Workspace& workspace, Instant now) {
    const Premise written = Premise::fromReference(reference);
    std::vector<Premise> candidates;
    if (written.kind == PremiseKind::Unknown &&
        TRY(lanesAt(workspace, {written.id}, now, now))->lane(written.id) != nullptr)
        candidates.push_back({PremiseKind::Lane, written.id});
    if (mayBe(written, PremiseKind::Record)) {
        const auto records = TRY(workspace.records());
        if (const Record* record = records->find(written.id))
            candidates.push_back({PremiseKind::Record, written.id, versionOf(*record)});
    }
    return choose(written, std::move(candidates), entryState);
}

std::string storableReference(const Premise& premise) {
    return premise.kind == PremiseKind::Unknown ? redacted(premise.id) : premise.reference();
}

} // namespace stillgreen
