#include "ui/session.h"

#include "app/present/report.h"
#include "app/sources/importing.h"

#include <algorithm>

namespace stillgreen::ui {
namespace {

constexpr std::chrono::seconds tickInterval{1};
/// Words such as "open for 3 min" are at most this much behind. An answer that changes is shown at once.
constexpr std::chrono::seconds ageingInterval{10};
constexpr std::chrono::hours lettingGoInterval{6};
/// With the time that the answer takes, a change on a server is on show within a second.
constexpr std::chrono::milliseconds serverLookInterval{750};
constexpr std::chrono::seconds serverRetryInterval{2};

/// A little more than is asked for, so that panning does not read the ledger again at every pixel.
Instant withMargin(Instant from) {
    return std::max(distantPast, from - openingReach / 4);
}

} // namespace

Session::Session(ReadOptions reading, std::string ownLedger, ServerConnection::Settings connection)
    : reading_(std::move(reading)), ownLedger_(std::move(ownLedger)), connection_(std::move(connection)) {
    clock_.setSingleShot(true);
    clock_.setTimerType(Qt::PreciseTimer);
    connect(&clock_, &QTimer::timeout, this, &Session::onClock);
    serverLooks_.setTimerType(Qt::PreciseTimer);
    serverLooks_.callOnTimeout(this, [this] {
        if (!following_.busy())
            follow();
    });
}

ReadOptions Session::readOptions() const {
    ReadOptions options = reading_;
    options.now = clockNow();
    return options;
}

CheckOptions Session::checkOptionsAt(const Status& status) const {
    CheckOptions options{.now = now(),
                         .zone = zone_,
                         .offline = true,
                         .keepsLastChange = true,
                         .readsDocuments = origin_.kind != Origin::Kind::Sample && !showsServer()};
    if (&status != present_.get() || !followsClock() || shown_.timeline->workspace.ownInstant())
        options.asOf = status.assessment.asOf;
    return options;
}

std::optional<Problem> Session::whyNoEntries() const {
    if (lost_ || !isNarrow())
        return lost_;
    return Problem{ProblemCode::Forbidden, "a token for only some lanes cannot read decisions or the audit"};
}

std::string Session::name() const {
    return origin_.kind == Origin::Kind::Sample && ledger() != nullptr ? "The sample " + origin_.names.front()
                                                                       : status_->source;
}

Result<std::optional<Session::Loaded>> Session::load(Loaded known, Instant from, Instant now) {
    Follower& follower = *known.follower;
    const Follower::Update update = TRY(follower.catchUp(from, std::max(from, now)));
    if (update.feed.isEmpty() && known.records)
        return std::nullopt;

    const Workspace& workspace = follower.judged();
    if (known.server.caller.isNarrow()) {
        known.decisions = std::make_shared<const DecisionsByPremise>();
        known.approvals = std::make_shared<const Approvals>();
    } else if (update.feed.touches(Scope::Entries) || !known.records) {
        known.decisions = std::make_shared<const DecisionsByPremise>(TRY(decisionsByPremise(workspace)));
        known.approvals = std::make_shared<const Approvals>(TRY(pendingApprovals(workspace)));
    }
    if (update.feed.touches(Scope::Records) || !known.records)
        known.records = TRY(workspace.records());
    known.timeline = std::make_shared<const Timeline>(
        timelineOf(workspace, follower.live().assessment().fleet, from, known.timeline.get()));
    known.live = std::make_shared<LiveAssessment>(follower.live());
    return known;
}

Result<Session::Loaded> Session::loadFromServer(const SignedIn& server, Instant from, Instant now) {
    return *TRY(load({std::make_shared<Follower>(server.client->ledger()), server}, from, now));
}

Result<Session::Opened> Session::loadAfresh(const Origin& origin, const ReadOptions& options,
                                            std::optional<Instant> asOf,
                                            const ServerConnection::Settings& connection) {
    if (namesServer(origin)) {
        // The first answer does not wait for any history.
        const Instant from = std::min(options.now, asOf.value_or(never));
        const SignedIn server = TRY(signIn(connection));
        Loaded loaded = TRY(loadFromServer(server, from, options.now));
        return Opened{std::move(loaded), from};
    }
    std::optional<SampleLedger> sample;
    if (origin.kind == Origin::Kind::Sample)
        sample = TRY(ledgerOfSample(origin.names.front()));
    const Instant now = sample ? sample->now : options.now;
    const Instant from = withMargin(std::min(now, asOf.value_or(now)) - openingReach);
    const auto follower =
        sample ? std::make_shared<Follower>(sample->ledger) : std::make_shared<Follower>(origin, options);
    Loaded loaded = *TRY(load({follower}, from, now));
    return Opened{std::move(loaded), from, sample ? std::optional(now) : std::nullopt};
}

void Session::open(Origin origin, std::optional<Instant> asOf) {
    openWith(std::move(origin), reading_, asOf);
}

void Session::openOwnLedger() {
    open({Origin::Kind::Ledger, {ownLedger().location()}});
    isOpeningOwnLedger_ = true;
}

void Session::openServer(std::string url, std::string token) {
    if (Result<Origin> origin = originOfServer(std::move(url)))
        openWith(std::move(*origin), reading_, {}, std::move(token));
    else
        Q_EMIT failed("That could not be opened.", origin.error());
}

void Session::openWith(Origin origin, ReadOptions options, std::optional<Instant> asOf, std::string token) {
    if (origin.isPairOfSnapshots()) {
        Q_EMIT compareRequested(origin.names.front());
        origin.names.erase(origin.names.begin());
    }
    options.now = clockNow();
    progress_ = std::make_shared<std::atomic<double>>(-1);
    options.progress = {[progress = progress_](std::string_view, double share) { *progress = share; }};
    ServerConnection::Settings connection = connection_;
    connection.url = origin.names.front();
    connection.token = std::move(token);

    isOpeningOwnLedger_ = false;
    opening_.cancel();
    opening_.start(
        [=] { return loadAfresh(origin, options, asOf, connection); },
        [=, this](Result<Opened> result) {
            Q_EMIT openingChanged();
            if (!result && isOpeningOwnLedger_ && result.error().code == ProblemCode::NoLedger) {
                Q_EMIT ownLedgerAbsent();
                return;
            }
            if (!result) {
                refused_ = {origin, options};
                Q_EMIT failed(shown_.timeline
                                  ? "That could not be opened, so the window shows what it did before."
                                  : "That could not be opened.",
                              result.error());
                if (namesServer(origin) && result.error().code == ProblemCode::Forbidden)
                    Q_EMIT tokenRefused(origin.names.front());
                return;
            }
            following_.cancel();
            replaying_.cancel();
            dropHistory();
            status_.reset();
            origin_ = origin;
            clockOffset_ = result->sampleInstant ? *result->sampleInstant - clockNow() : Duration::zero();
            wantedFrom_ = result->from;
            askedFrom_ = never;
            letGoAt_ = now();
            chosen_ = asOf;
            presentMoment_ = result->loaded.timeline->workspace.ownInstant() ? Moment::Saved : Moment::Now;
            accept(std::move(result->loaded));
            if (showsServer()) {
                serverLooks_.start(serverLookInterval);
                reachBackTo(wantedFrom_ - openingReach);
            } else {
                serverLooks_.stop();
            }
            Q_EMIT opened();
            Q_EMIT changed();
        });
    Q_EMIT openingChanged();
}

void Session::retryWith(const std::function<void(ReadOptions&)>& answer) {
    auto [origin, options] = refused_;
    answer(options);
    openWith(std::move(origin), std::move(options), {});
}

void Session::cancelOpening() {
    opening_.cancel();
    Q_EMIT openingChanged();
}

void Session::accept(Loaded loaded) {
    lost_.reset();
    // Freeing a large timeline takes long enough to be felt, so it is left to a worker, once the pages
    // have let go of it too.
    auto old = std::make_shared<std::pair<Loaded, std::shared_ptr<const Status>>>(
        std::exchange(shown_, std::move(loaded)), status_);
    QTimer::singleShot(0, this, [old] {
        const auto release = [old] {
            *old = {};
            return true;
        };
        LatestJob().start(release, [](bool) {});
    });
    judgePresent();
    judgeShown();
}

void Session::follow() {
    followAgain_ = following_.busy();
    if (followAgain_ || !shown_.follower)
        return;
    following_.start(nextLook(), [this](Result<std::optional<Loaded>> loaded) {
        afterLook(std::move(loaded));
        if (followAgain_)
            follow();
    });
}

std::function<Result<std::optional<Session::Loaded>>()> Session::nextLook() {
    using Looked = Result<std::optional<Loaded>>;
    const Instant at = now();
    // A server that comes back may be of another release, or give the token another role.
    if (lost_ && showsServer())
        return [client = shown_.server.client, at]() -> Looked {
            const Caller caller = TRY(client->whoAmI());
            const SignedIn server{client, caller};
            return TRY(loadFromServer(server, at, at));
        };
    // The history is brought up to date before it is shown, so that the window never goes back in time.
    if (withHistory_)
        return [known = *std::exchange(withHistory_, std::nullopt), at]() -> Looked {
            return TRY(load(known, known.timeline->readFrom, at)).value_or(known);
        };
    // What a failed load was told had changed is forgotten, so nothing is kept from before it.
    const Loaded known = lost_ ? Loaded{shown_.follower} : shown_;
    const Instant from = showsServer() ? std::max(wantedFrom_, shown_.timeline->readFrom) : wantedFrom_;
    return [known, from, at] { return load(known, from, at); };
}

void Session::afterLook(Result<std::optional<Loaded>> loaded) {
    const bool wasLost = lost_.has_value();
    const bool isNews = loaded ? loaded->has_value() : !lost_ || describe(*lost_) != describe(loaded.error());
    if (!isNews)
        return;
    if (loaded) {
        accept(std::move(**loaded));
    } else {
        lost_ = loaded.error();
        judgePresent();
        judgeShown();
    }
    if (showsServer() && wasLost != lost_.has_value()) {
        serverLooks_.start(lost_ ? serverRetryInterval : serverLookInterval);
        dropHistory();
        readHistory();
    }
    Q_EMIT changed();
}

void Session::readHistory() {
    if (lost_)
        return;
    readingHistory_.refresh(
        [server = shown_.server, from = wantedFrom_, at = now()] { return loadFromServer(server, from, at); },
        [this](Result<Loaded> loaded) {
            if (!loaded) {
                Q_EMIT done("Earlier history could not be read: " + describe(loaded.error()));
                return;
            }
            withHistory_ = std::move(*loaded);
            follow();
        });
}

void Session::dropHistory() {
    readingHistory_.cancel();
    withHistory_.reset();
}

void Session::advanceClock(Duration length) {
    clockOffset_ += length;
    onClock();
}

void Session::onClock() {
    const Instant at = now();
    const bool isDue = followsClock() && (at >= presentChangesAt_ || at < present_->now);
    const bool hasAged = followsClock() && at - present_->now >= ageingInterval;
    if (isDue || hasAged) {
        judgePresent();
        status_ = chosen_ ? status_ : present_;
    } else {
        clock_.start(std::clamp<Duration>(presentChangesAt_ - at, tick, tickInterval));
    }
    if (isDue)
        Q_EMIT changed();
    else if (hasAged)
        Q_EMIT aged();
    Q_EMIT ticked();
    letGoOfThePast(at);
    if (!following_.busy() && !showsServer())
        follow();
}

void Session::letGoOfThePast(Instant now) {
    if (now - letGoAt_ < lettingGoInterval)
        return;
    letGoAt_ = now;
    wantedFrom_ = std::max(wantedFrom_, withMargin(std::min({std::exchange(askedFrom_, never),
                                                             chosen_.value_or(never), now - openingReach})));
}

void Session::judgePresent() {
    const Timeline& timeline = *shown_.timeline;
    const Instant at = now();
    if (followsClock()) {
        shown_.live->moveTo(std::max({at, timeline.readFrom, timeline.fleet->horizon}));
        present_ = std::make_shared<const Status>(
            statusOf(timeline.workspace, shown_.live->assessment(), at, zone_));
    } else {
        present_ = std::make_shared<const Status>(timeline.statusAt(
            std::max(timeline.workspace.instant({}, at), timeline.fleet->horizon), at, zone_));
    }
    presentAnswers_ = answersFor(*present_, lost_.has_value());
    presentChangesAt_ = followsClock() ? shown_.live->nextDeadline() : never;
    clock_.start(std::clamp<Duration>(presentChangesAt_ - at, tick, tickInterval));
}

void Session::judgeShown() {
    if (chosen_)
        replay(replaying_.busy() ? cursor_ : *chosen_, !lost_ && status_ != nullptr);
    else
        status_ = present_;
}

bool Session::replay(Instant instant, bool mayFollow) {
    // Judging takes some microseconds a lane, and this many still fit in a frame.
    constexpr std::size_t mostJudgedAtOnce = 1000;
    using Judged = std::pair<std::shared_ptr<const Status>, Answers>;
    const auto judge = [timeline = shown_.timeline, instant, at = now(), zone = zone_,
                        isLost = lost_.has_value()] {
        // Before what has been read, or was pruned, nothing can be judged; the window shows the nearest that
        // can. A snapshot says instead that it does not know.
        const Instant prunedAt =
            timeline->workspace.snapshot() != nullptr ? distantPast : timeline->fleet->horizon;
        const auto status = std::make_shared<const Status>(
            timeline->statusAt(std::max({instant, timeline->readFrom, prunedAt}), at, zone));
        return Judged{status, answersFor(*status, isLost)};
    };
    const auto show = [this, instant](Judged judged) {
        chosen_ = instant;
        std::tie(status_, chosenAnswers_) = std::move(judged);
    };
    cursor_ = instant;
    if (!mayFollow || shown_.timeline->fleet->lanes.size() <= mostJudgedAtOnce) {
        replaying_.cancel();
        show(judge());
        return true;
    }
    replaying_.refresh(judge, [this, show](Judged judged) {
        show(std::move(judged));
        Q_EMIT changed();
    });
    return false;
}

void Session::showInstant(Instant instant) {
    instant = std::clamp(instant, distantPast + tick, never - tick);
    if (instant < shown_.timeline->fleet->horizon && shown_.timeline->workspace.snapshot() == nullptr)
        Q_EMIT done("What came before " + status_->times.full(shown_.timeline->fleet->horizon) +
                    " was pruned, and cannot be verified.");
    reachBackTo(instant);
    if (replay(instant, true))
        Q_EMIT changed();
    else
        Q_EMIT cursorMoved();
}

void Session::rest(Moment moment) {
    replaying_.cancel();
    chosen_.reset();
    presentMoment_ = moment;
    judgePresent();
    judgeShown();
    Q_EMIT changed();
}

void Session::showNow() {
    rest(Moment::Now);
}

void Session::endReplay() {
    rest(presentMoment_);
}

void Session::resetTime() {
    rest(shown_.timeline->workspace.ownInstant() ? Moment::Saved : Moment::Now);
}

void Session::stepToEvent(bool forwards) {
    const Instant asOf = cursor();
    if (const Instant step = forwards ? shown_.timeline->stepAfter(asOf) : shown_.timeline->stepBefore(asOf);
        step > distantPast && step < never)
        showInstant(step);
}

void Session::setZone(Zone zone) {
    zone_ = std::move(zone);
    if (!shown_.timeline)
        return;
    judgePresent();
    judgeShown();
    Q_EMIT changed();
}

void Session::reachBackTo(Instant instant) {
    askedFrom_ = std::min(askedFrom_, instant);
    if (instant >= wantedFrom_ || shown_.timeline->readFrom == distantPast)
        return;
    wantedFrom_ = withMargin(instant);
    if (showsServer())
        readHistory();
    else
        follow();
}

void Session::act(std::function<Result<std::string>()> work, std::string failure,
                  std::function<void(const std::string&)> use) {
    std::erase_if(actions_, [](const LatestJob& job) { return !job.busy(); });
    actions_.emplace_back().start(std::move(work), [this, failure = std::move(failure),
                                                    use = std::move(use)](const Result<std::string>& result) {
        if (!result) {
            Q_EMIT failed(failure, result.error());
            return;
        }
        Q_EMIT mended(failure);
        use(*result);
    });
}

bool Session::requireKnown(const std::string& failure) {
    if (!status_->isKnown())
        Q_EMIT failed(failure, {.message = "this snapshot cannot tell how things stood before " +
                                           status_->times.full(status_->knownFrom)});
    return status_->isKnown();
}

void Session::exportTo(const std::string& path, ExportQuery query) {
    const std::string failure = "The snapshot could not be exported.";
    if (!requireKnown(failure))
        return;
    act(
        [workspace = shown_.timeline->workspace, query = std::move(query), path]() -> Result<std::string> {
            const SnapshotExport snapshot = TRY(SnapshotExport::of(workspace, query));
            TRY(replaceFileWith(path, [&](const Sink& file) { orRefuse(snapshot.writeTo(file)); }));
            std::string sentence = "Exported to " + path;
            for (const std::string& note : snapshot.notes())
                sentence += "; " + note;
            return sentence;
        },
        failure, [this](const std::string& sentence) { Q_EMIT done(sentence); });
}

void Session::makeReport(bool markdown, std::function<void(const std::string&)> use) {
    const std::string failure = "The report could not be made.";
    if (!requireKnown(failure))
        return;
    act(
        [workspace = shown_.timeline->workspace,
         query = StatusQuery{status_->assessment.asOf, now(), {}, zone_}, markdown]() -> Result<std::string> {
            const Status status = TRY(statusOf(workspace, query));
            const Page page = report(status).page();
            return markdown ? toMarkdown(page) : toTerminal(page, false);
        },
        failure, std::move(use));
}

} // namespace stillgreen::ui
