#include "ui/session.h"

#include "app/decisions/guarding.h"
#include "app/lanes/recording.h"
#include "app/present/report.h"

namespace stillgreen::ui {
namespace {

constexpr std::chrono::seconds tickInterval{1};

/// A little more than is asked for, so that panning does not read the ledger again at every pixel.
Instant withMargin(Instant from) {
    return std::max(distantPast, from - openingReach / 4);
}

} // namespace

Session::Session(ReadOptions reading) : reading_(std::move(reading)) {
    clock_.setSingleShot(true);
    clock_.setTimerType(Qt::PreciseTimer);
    connect(&clock_, &QTimer::timeout, this, &Session::onClock);
}

ReadOptions Session::readOptions() const {
    ReadOptions options = reading_;
    options.now = clockNow();
    return options;
}

Result<std::optional<Session::Loaded>> Session::load(Loaded known, Instant from) {
    Follower& follower = *known.follower;
    const Follower::Update update = TRY(follower.catchUp(from, std::max(from, clockNow())));
    if (!update.anyChanged && known.records)
        return std::nullopt;
    const Workspace& workspace = follower.judged();
    if (update.entriesChanged || !known.records)
        known.decisions = std::make_shared<const DecisionsByPremise>(TRY(decisionsByPremise(workspace)));
    if (update.recordsChanged || !known.records)
        known.records = TRY(workspace.records());
    known.timeline = std::make_shared<const Timeline>(
        timelineOf(workspace, follower.live().assessment().fleet, from, known.timeline.get()));
    known.live = std::make_shared<LiveAssessment>(follower.live());
    return known;
}

void Session::open(Origin origin, std::optional<Instant> asOf) {
    if (origin.isPairOfSnapshots()) {
        Q_EMIT compareRequested(origin.names.front());
        origin.names.erase(origin.names.begin());
    }
    ReadOptions options = readOptions();
    progress_ = std::make_shared<std::atomic<double>>(-1);
    options.progress = {[progress = progress_](std::string_view, double share) { *progress = share; }};
    const Instant from = withMargin(asOf.value_or(options.now) - openingReach);

    opening_.cancel();
    auto work = [=] { return load({std::make_shared<Follower>(origin, options)}, from); };
    opening_.start(
        std::move(work), [=, this, origin = std::move(origin)](Result<std::optional<Loaded>> loaded) {
            Q_EMIT openingChanged();
            if (!loaded) {
                refused_ = origin;
                Q_EMIT failed(shown_.timeline
                                  ? "That could not be opened, so the window shows what it did before."
                                  : "That could not be opened.",
                              loaded.error());
            } else {
                following_.cancel();
                origin_ = origin;
                wantedFrom_ = from;
                chosen_ = asOf.value_or(options.now);
                moment_ = asOf                                          ? Moment::Chosen
                          : (*loaded)->timeline->workspace.ownInstant() ? Moment::Saved
                                                                        : Moment::Now;
                accept(std::move(**loaded));
                listen();
                Q_EMIT opened();
                Q_EMIT changed();
            }
        });
    Q_EMIT openingChanged();
}

void Session::retryWith(std::optional<Zone> zone, std::optional<DateOrder> order) {
    reading_.zone = zone ? std::move(zone) : reading_.zone;
    reading_.dateOrder = order ? order : reading_.dateOrder;
    open(refused_);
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
    judge();
}

void Session::listen() {
    const Ledger* ledger = shown_.timeline->workspace.ledger();
    if (ledger == nullptr || !ledger->engine().tellsOfChanges())
        return listening_.cancel();
    // In short waits, since closing the window waits for the one in hand.
    listening_.start([own = *ledger] { return own.engine().awaitChange(std::chrono::milliseconds(300)); },
                     [this](bool mayHaveChanged) {
                         followAgain_ = followAgain_ || mayHaveChanged;
                         if (followAgain_)
                             follow();
                         listen();
                     });
}

void Session::follow() {
    if (following_.busy())
        return;
    followAgain_ = false;
    Loaded known = shown_;
    // What a failed load was told had changed is forgotten, so nothing is kept from before it.
    if (lost_)
        known = {shown_.follower};
    following_.start([known, from = wantedFrom_] { return load(known, from); },
                     [this](Result<std::optional<Loaded>> loaded) {
                         if (loaded ? !*loaded : lost_ && describe(*lost_) == describe(loaded.error()))
                             return;
                         if (loaded)
                             accept(std::move(**loaded));
                         else
                             lost_ = loaded.error();
                         Q_EMIT changed();
                     });
}

void Session::onClock() {
    bool answerChanged = false;
    if (moment_ == Moment::Now) {
        answerChanged = clockNow() >= status_->assessment.nextChange();
        judge();
    }
    if (!clock_.isActive())
        clock_.start(tickInterval);
    if (answerChanged)
        Q_EMIT changed();
    Q_EMIT ticked();
    follow();
}

void Session::judge() {
    const Instant now = clockNow();
    const Instant wanted = moment_ == Moment::Now      ? now
                           : moment_ == Moment::Chosen ? chosen_
                                                       : shown_.timeline->workspace.instant({}, now);
    // Before what has been read, or was pruned, nothing can be judged; the window shows the nearest that can.
    const Instant asOf = std::max({wanted, shown_.timeline->readFrom, shown_.timeline->fleet->horizon});
    if (moment_ == Moment::Now)
        shown_.live->moveTo(asOf);
    status_ = std::make_shared<const Status>(
        moment_ == Moment::Now ? statusOf(shown_.timeline->workspace, shown_.live->assessment(), now, zone_)
                               : shown_.timeline->statusAt(asOf, now, zone_));
    if (moment_ == Moment::Now)
        clock_.start(std::clamp<Duration>(status_->assessment.nextChange() - now, tick, tickInterval));
    else if (!clock_.isActive())
        clock_.start(tickInterval);
}

void Session::showInstant(Instant instant) {
    moment_ = Moment::Chosen;
    chosen_ = std::clamp(instant, distantPast + tick, never - tick);
    if (chosen_ < shown_.timeline->fleet->horizon)
        Q_EMIT done("What came before " + status_->times.full(shown_.timeline->fleet->horizon) +
                    " was pruned, and cannot be verified.");
    reachBackTo(chosen_);
    judge();
    Q_EMIT changed();
}

void Session::showNow() {
    moment_ = Moment::Now;
    judge();
    Q_EMIT changed();
}

void Session::resetTime() {
    moment_ = shown_.timeline->workspace.ownInstant() ? Moment::Saved : Moment::Now;
    judge();
    Q_EMIT changed();
}

void Session::stepToEvent(bool forwards) {
    const Instant asOf = status_->assessment.asOf;
    if (const Instant step = forwards ? shown_.timeline->stepAfter(asOf) : shown_.timeline->stepBefore(asOf);
        step > distantPast && step < never)
        showInstant(step);
}

void Session::setZone(Zone zone) {
    zone_ = std::move(zone);
    if (!shown_.timeline)
        return;
    judge();
    Q_EMIT changed();
}

void Session::reachBackTo(Instant instant) {
    if (instant >= wantedFrom_ || shown_.timeline->readFrom == distantPast)
        return;
    wantedFrom_ = withMargin(instant);
    follow();
}

void Session::act(std::function<Result<std::string>()> work, std::string failure,
                  std::function<void(const std::string&)> use) {
    // Unlike a view, an action is never overtaken by the next, so each has a job of its own.
    std::erase_if(actions_, [](const LatestJob& job) { return !job.busy(); });
    actions_.emplace_back().start(std::move(work), [this, failure = std::move(failure),
                                                    use = std::move(use)](const Result<std::string>& result) {
        if (result)
            use(*result);
        else
            Q_EMIT failed(failure, result.error());
    });
}

void Session::change(std::function<Result<std::string>(const Ledger&)> work) {
    act([ledger = *shown_.timeline->workspace.ledger(), work = std::move(work)] { return work(ledger); },
        "The ledger could not be changed.",
        [this](const std::string& sentence) {
            Q_EMIT done(sentence);
            follow();
        });
}

void Session::mark(EventKind kind, const std::string& lane, std::optional<Duration> length) {
    const Instant now = clockNow();
    change([event = Mark{kind, lane, now, length ? now + *length : never}](const Ledger& ledger) {
        return recordEvent(ledger, event, event.at).map([](const StoredEvent& recorded) {
            return recorded.sentence;
        });
    });
}

void Session::approve(const std::string& request) {
    change([request](const Ledger& ledger) {
        return stillgreen::approve(ledger, request, approvalValidity, clockNow())
            .map([](const Approval& approval) { return "Approved, for one run: " + approval.action; });
    });
}

void Session::exportTo(const std::string& path) {
    act(
        [workspace = shown_.timeline->workspace, asOf = status_->assessment.asOf,
         path]() -> Result<std::string> {
            const std::string text = TRY(exportSnapshot(workspace, asOf));
            TRY(replaceFile(path, text));
            return "Exported to " + path;
        },
        "The snapshot could not be exported.",
        [this](const std::string& sentence) { Q_EMIT done(sentence); });
}

void Session::makeReport(bool markdown, std::function<void(const std::string&)> use) {
    act(
        [workspace = shown_.timeline->workspace,
         query = StatusQuery{status_->assessment.asOf, clockNow(), {}, zone_},
         markdown]() -> Result<std::string> {
            const Status status = TRY(statusOf(workspace, query));
            const Page page = report(status).page();
            return markdown ? toMarkdown(page) : toTerminal(page, false);
        },
        "The report could not be made.", std::move(use));
}

} // namespace stillgreen::ui
