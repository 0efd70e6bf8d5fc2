#include "app/sources/polling.h"

#include "app/sources/importing.h"
#include "app/sources/polled_lanes.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/reconcile/judge.h"
#include "snapshots/evidence_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {
namespace {

using namespace std::chrono_literals;

/// A poll's run is dated when it begins, and stored when it ends, so the grace covers its timeout.
Result<Declaration> declarationOf(const Source& source, Instant now) {
    Schedule schedule = TRY(Schedule::from({.every = source.every}));
    return Declaration{.lane = source.laneId(),
                       .at = now,
                       .settings = {.schedule = std::move(schedule),
                                    .grace = source.timeout + 1min,
                                    .tags = source.tags,
                                    .description = fmt::format(
                                        "Each run is a poll of a source of the kind {}.", source.kind.name)},
                       .dated = false,
                       .system = "source"};
}

/// From when a lane's runs have to be fetched again: the start of its open run, or, while something said of
/// it could not be read, the start of its last result. Otherwise `never`. A doubt reaches back one day at
/// most, so that one broken job does not slow every poll. By then a run that is still unread shows as a miss.
Instant unsettledSince(const Lane& lane, Instant now) {
    if (!lane.existsAt(now))
        return never;
    const LaneVerdict verdict = judge(lane, now);
    // A later attempt at a run is listed where its first one was.
    const Run* open = verdict.open;
    const Instant openSince =
        open != nullptr ? std::min(open->anchor(), open->scheduledAt.value_or(never)) : never;
    if (lane.doubtsAt(now).empty())
        return openSince;
    const Instant lastResult = verdict.deciding != nullptr ? verdict.deciding->anchor() : distantPast;
    return std::min(openSince, std::max(lastResult, now - std::chrono::days(1)));
}

class PollRun {
public:
    PollRun(const Ledger& ledger, const Source& source, const std::stop_token& stop)
        : ledger_(ledger),
          source_(source), polled_{source.name, clockNow()}, run_{.lane = source.laneId(),
                                                                  .endedAt = polled_.at,
                                                                  .outcome = Outcome::Success,
                                                                  .configuration =
                                                                      sha256(source.entry).substr(0, 8)},
          fetch_{polled_.at, Deadline(source.timeout), stop, source.authorities} {
        fetch_.since = [this] { return since(); };
        fetch_.storedLane = [this](const std::string& name, Instant from) { return storedLane(name, from); };
        fetch_.source = source.name;
        fetch_.reading = source.reading;
        fetch_.reading.capturedAt = polled_.at;
        fetch_.reading.link = "source:" + percentEncoded(source.name);
        if (!ledger.path().empty())
            fetch_.cacheFolder =
                fmt::format("{}/stillgreen/sources/{}", userFolder("XDG_CACHE_HOME", ".cache"),
                            sha256(ledger.identity() + '\n' + source.name).substr(0, 16));
    }

    Result<Polled> run() && {
        const Fleet own = TRY(ledger_.read({polled_.at, never, {run_.lane}}));
        if (const Lane* lane = own.lane(run_.lane); lane != nullptr && !lane->resultsBy(polled_.at).empty()) {
            fetch_.retryAt = lane->resultsBy(polled_.at).back()->retryAt.value_or(distantPast);
            // After an edit the entry may name another system, of which nothing has been seen.
            if (const Run* success = lane->lastSuccessBy(polled_.at);
                success != nullptr && success->configuration == run_.configuration)
                lastSuccessAt_ = success->anchor();
        }
        const Result<void> stored = catching([&] { fetchAndStore(); });
        if (stored)
            return std::move(polled_);
        if (fetch_.stop.stop_requested())
            return fail(stored.error());
        return storeFailure(stored.error());
    }

private:
    std::vector<std::string> fedLanes() const {
        return orRefuse(ledger_.lanesNeeding(std::array{run_.lane}, false));
    }

    /// The cursor is worked out from the ledger, so it can never run ahead of what is stored. It is set back
    /// a little, since the other system has a clock of its own.
    Instant since() {
        if (lastSuccessAt_ == distantPast || since_)
            return since_.value_or(distantPast);
        since_ = lastSuccessAt_;
        if (std::vector<std::string> lanes = fedLanes(); !lanes.empty()) {
            const Fleet fleet = orRefuse(ledger_.read(
                {.from = polled_.at, .to = polled_.at, .lanes = std::move(lanes), .withoutSources = true}));
            for (const LanePointer& lane : fleet.lanes)
                since_ = std::min(*since_, std::max(unsettledSince(*lane, polled_.at),
                                                    lastSuccessAt_ - std::chrono::days(30)));
        }
        return *since_ -= 10min;
    }

    LanePointer storedLane(const std::string& name, Instant from) const {
        // Runs that others reported to the lane may be newer than the source's own, so several are read.
        const Fleet fleet = orRefuse(ledger_.read({.from = from,
                                                   .to = never,
                                                   .lanes = {source_.reading.prefix + name},
                                                   .listing = {.count = 10},
                                                   .withoutSources = true}));
        return fleet.lanes.empty() ? nullptr : fleet.lanes.front();
    }

    std::vector<ImportedFile> readAnswers() {
        ReadOptions options = fetch_.reading;
        options.now = clockNow();
        options.zone = fetch_.zone ? fetch_.zone : options.zone;
        options.hasLane = laneLookupIn(ledger_);
        std::vector<ImportedFile> files;
        if (fetch_.results) {
            // A run from a clock that is ahead must not make the poll seem later than it was.
            fetch_.results->capturedAt = fetch_.results->writtenAt = polled_.at;
            files.push_back(std::move(*fetch_.results));
        }
        for (Fetch::Answer& answer : fetch_.answers) {
            options.format = answer.format;
            files.push_back(orRefuse(readImportedFile(
                source_.textOf({answer.name.empty() ? source_.name : answer.name, std::move(answer.text)}),
                options)));
        }
        return files;
    }

    void fetchAndStore() {
        if (fetch_.retryAt > polled_.at)
            failPoll("nothing was asked, since its rate limit holds until " + formatInstant(fetch_.retryAt));
        source_.fetch(fetch_, secrets_);
        const bool continues = lastSuccessAt_ > distantPast;
        PolledLanes poll({.source = run_.lane,
                          .at = polled_.at,
                          .continues = continues,
                          .listsEveryJob = fetch_.listsEveryJob,
                          .retiresVanished = source_.retiresVanished,
                          .tags = source_.tags,
                          .fedLanes = fedLanes()},
                         knownLanesOf(ledger_));
        Result<importers::Joined> joined = importers::join(readAnswers(), knownLanesOf(ledger_), &poll);
        const bool mayBeEmpty = fetch_.mayBeginWithNothing || (fetch_.mayShowNothing && continues);
        if (!joined && (joined.error().code != ProblemCode::NothingFound || !mayBeEmpty))
            throw Refusal(joined.error());
        importers::Joined found = std::move(joined).value_or(importers::Joined());
        found.events.emplace_back(run_);
        polled_.news =
            std::max<std::size_t>(orRefuse(ledger_.append(std::move(found.events), clockNow())).stored, 1) -
            1;
        polled_.lanes = poll.heldLaneCount();
        polled_.readings = std::move(found.readings);
    }

    Result<Polled> storeFailure(const Problem& problem) {
        polled_.failure = {.code = problem.code,
                           .message = withoutSecrets(describe(problem), secrets_),
                           .help = withoutSecrets(problem.help, secrets_)};
        run_.outcome = Outcome::Failed;
        run_.output = trimmed(polled_.failure->message + '\n' + polled_.failure->help);
        run_.summary =
            shortened(polled_.failure->message.substr(0, polled_.failure->message.find('\n')), 200);
        if (fetch_.retryAt > polled_.at)
            run_.retryAt = fetch_.retryAt;
        TRY(ledger_.append({run_}, clockNow()));
        return std::move(polled_);
    }

    const Ledger& ledger_;
    const Source& source_;
    Polled polled_;
    Run run_;
    Fetch fetch_;
    Instant lastSuccessAt_ = distantPast;
    std::optional<Instant> since_;
    std::vector<std::string> secrets_;
};

} // namespace

Result<std::unique_ptr<Leases>> tryLeaseOf(const Ledger& ledger, const Source& source) {
    const Instant now = clockNow();
    const Declaration declaration = TRY(declarationOf(source, now));
    const Fleet fleet = TRY(emptyIfAbsent(
        ledger.read({.from = now, .to = now, .lanes = {declaration.lane}, .settingsOnly = true})));
    if (const Lane* lane = fleet.lane(declaration.lane);
        lane == nullptr || addsTo(lane->declarations(), lane->marks(), declaration).value_or(false))
        TRY(ledger.append({declaration}, now));
    return tryLease(ledger, declaration.lane);
}

Result<std::optional<Run>> lastPollOf(const Ledger& ledger, const Source& source) {
    const Instant now = clockNow();
    const Fleet fleet = TRY(emptyIfAbsent(ledger.read({now, now, {source.laneId()}})));
    const Lane* lane = fleet.lane(source.laneId());
    return lane == nullptr || lane->resultsBy(now).empty() ? std::nullopt
                                                           : std::optional(*lane->resultsBy(now).back());
}

Result<Polled> poll(const Ledger& ledger, const Source& source, const std::stop_token& stop) {
    return PollRun(ledger, source, stop).run();
}

} // namespace stillgreen::sources
