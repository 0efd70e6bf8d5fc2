#pragma once

#include "app/decisions/staleness.h"
#include "app/lanes/timeline.h"
#include "app/workspace/origin.h"
#include "ui/jobs.h"

#include <QTimer>

#include <algorithm>
#include <atomic>
#include <list>

namespace stillgreen::ui {

/// What the window shows: an opened timeline, which it follows, and its status at one instant. Every
/// page reads the same immutable status, so that none can disagree with another.
class Session : public QObject {
    Q_OBJECT

public:
    /// Which instant is on show.
    enum class Moment {
        Saved,  ///< The file's own.
        Now,    ///< The clock's, and moving with it.
        Chosen, ///< A replay.
    };

    explicit Session(ReadOptions reading = {});

    /// Reads in the background. What is on show stays until the new evidence has been accepted.
    void open(Origin origin, std::optional<Instant> asOf = {});
    void cancelOpening();
    /// Tries again what was last refused, now with a zone or an order for its ambiguous times.
    void retryWith(std::optional<Zone> zone, std::optional<DateOrder> order);
    bool isOpening() const { return opening_.busy(); }

    /// From 0 to 1 while opening; negative when that cannot be told.
    double progress() const { return *progress_; }

    /// Until this is false, more is about to change. For screenshots and tests.
    bool busy() const {
        return opening_.busy() || following_.busy() || std::ranges::any_of(actions_, &LatestJob::busy);
    }

    void showInstant(Instant instant);
    void showNow();
    void resetTime();
    void stepToEvent(bool forwards);
    void setZone(Zone zone);

    /// Has a ledger read back to `instant`, if it has not been yet.
    void reachBackTo(Instant instant);

    /// Pauses or resumes a lane of a ledger, from now.
    void mark(EventKind kind, const std::string& lane, std::optional<Duration> length = {});
    void approve(const std::string& request);
    void exportTo(const std::string& path);

    /// Hands the status report at the instant shown to `use`, once it has been made.
    void makeReport(bool markdown, std::function<void(const std::string&)> use);

    /// These two are null until something has been opened.
    const std::shared_ptr<const Timeline>& timeline() const { return shown_.timeline; }
    const std::shared_ptr<const Status>& status() const { return status_; }

    /// Null until something has been opened. Any thread may ask it for the search index.
    const std::shared_ptr<Follower>& follower() const { return shown_.follower; }

    const Origin& origin() const { return origin_; }
    const RecordSet& records() const { return *shown_.records; }
    const DecisionsByPremise& decisions() const { return *shown_.decisions; }
    Moment moment() const { return moment_; }
    const Zone& zone() const { return zone_; }
    ReadOptions readOptions() const;

    /// Set while the evidence on show can no longer be read. Its answer must not be presented as true.
    const std::optional<Problem>& lost() const { return lost_; }

Q_SIGNALS:
    void openingChanged();

    /// Other evidence than before; `changed` follows.
    void opened();

    /// The evidence, the instant or the answer has changed.
    void changed();

    /// A second has passed. If the moment is Now, the status has moved on with the same answer.
    void ticked();

    /// Two snapshots were opened at once. The later is on show, and this is the earlier.
    void compareRequested(const std::string& path);

    void failed(const std::string& what, const stillgreen::Problem& problem);
    void done(const std::string& what);

private:
    /// All that is known of the evidence on show.
    struct Loaded {
        std::shared_ptr<Follower> follower;
        std::shared_ptr<const Timeline> timeline;
        std::shared_ptr<const RecordSet> records;
        std::shared_ptr<const DecisionsByPremise> decisions;
        /// A copy of the follower's, which this thread moves with the clock while a worker reads.
        std::shared_ptr<LiveAssessment> live;
    };

    /// On a worker. It keeps those parts of `known` that are still true, and is empty if all are.
    static Result<std::optional<Loaded>> load(Loaded known, Instant from);
    void accept(Loaded loaded);
    void follow();
    void listen();
    void change(std::function<Result<std::string>(const Ledger&)> work);
    void onClock();
    void judge();
    void act(std::function<Result<std::string>()> work, std::string failure,
             std::function<void(const std::string&)> use);

    ReadOptions reading_;
    Zone zone_;
    Origin origin_;
    Origin refused_;

    Instant wantedFrom_ = never;
    Loaded shown_;
    std::shared_ptr<const Status> status_;
    std::optional<Problem> lost_;
    Moment moment_ = Moment::Now;
    Instant chosen_;

    std::shared_ptr<std::atomic<double>> progress_ = std::make_shared<std::atomic<double>>(-1);
    LatestJob opening_;
    LatestJob following_;
    LatestJob listening_;
    bool followAgain_ = false;
    std::list<LatestJob> actions_;
    QTimer clock_;
};

} // namespace stillgreen::ui
