#pragma once

#include "app/decisions/guarding.h"
#include "app/decisions/staleness.h"
#include "app/present/answers.h"
#include "app/present/timeline.h"
#include "app/workspace/exporting.h"
#include "app/workspace/origin.h"
#include "ui/jobs.h"
#include "ui/requests.h"
#include "ui/sign_in.h"

#include <QTimer>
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

    /// `ownLedger` is the user's own, as `--db` names it. Any other that is opened is only data. `connection`
    /// has the TLS settings for any server that is opened.
    explicit Session(ReadOptions reading = {}, std::string ownLedger = {},
                     ServerConnection::Settings connection = {});

    /// Reads in the background. What is on show stays until the new evidence has been accepted.
    void open(Origin origin, std::optional<Instant> asOf = {});
    /// If there is none yet, that is no failure, and `ownLedgerAbsent` is emitted.
    void openOwnLedger();
    /// Opens a server with a token that the user has typed. If that is empty, one is found as for a command.
    void openServer(std::string url, std::string token);
    void cancelOpening();
    /// Tries again what was last refused, with a zone, a date order or an encoding that `answer` sets. The
    /// answer holds for that evidence alone.
    void retryWith(const std::function<void(ReadOptions&)>& answer);
    /// What was last refused.
    const Origin& refused() const { return refused_.first; }
    bool isOpening() const { return opening_.busy(); }
    /// From 0 to 1 while opening; negative when that cannot be told.
    double progress() const { return *progress_; }

    /// The cursor moves at once. A large fleet is judged on a worker, and its status follows.
    void showInstant(Instant instant);
    /// The instant on show, or the one that is about to be.
    Instant cursor() const { return replaying_.busy() ? cursor_ : status_->assessment.asOf; }
    void showNow();
    /// Ends a replay, and shows what was on show before it.
    void endReplay();
    /// Shows the evidence's own instant, or now if it has none.
    void resetTime();
    void stepToEvent(bool forwards);
    void setZone(Zone zone);
    /// Has a ledger read back to `instant`. What has not been asked for in some hours is let go.
    void reachBackTo(Instant instant);
    /// Looks for new evidence at once, as after a change.
    void follow();

    /// The clock. A sample has one of its own, which starts at its last event.
    Instant now() const { return clockNow() + clockOffset_; }
    /// Lets time pass at once, for tests and the benchmark.
    void advanceClock(Duration length);

    void exportTo(const std::string& path, ExportQuery query);
    /// Returns whether there is an answer at the instant shown to pass on. If not, it fails with `failure`.
    bool requireKnown(const std::string& failure);
    /// Hands the status report at the instant shown to `use`, once it has been made.
    void makeReport(bool markdown, std::function<void(const std::string&)> use);
    /// Runs `work` on a worker. Unlike a view, an action is never overtaken by the next. If it fails,
    /// `failure` says what could not be done.
    void act(std::function<Result<std::string>()> work, std::string failure,
             std::function<void(const std::string&)> use);

    /// These three are null until something has been opened.
    const std::shared_ptr<const Timeline>& timeline() const { return shown_.timeline; }
    const std::shared_ptr<const Status>& status() const { return status_; }
    /// The status that a replay has left and returns to: as of now, or as saved.
    const std::shared_ptr<const Status>& present() const { return present_; }
    /// Those two in words, which allow for evidence that has been lost.
    const Answers& answers() const { return chosen_ ? chosenAnswers_ : presentAnswers_; }
    const Answers& presentAnswers() const { return presentAnswers_; }
    /// Null until something has been opened. Any thread may ask it for the search index.
    const std::shared_ptr<Follower>& follower() const { return shown_.follower; }
    const Origin& origin() const { return origin_; }
    /// For people.
    std::string name() const;
    const RecordSet& records() const { return *shown_.records; }
    const DecisionsByPremise& decisions() const { return *shown_.decisions; }
    const Approvals& approvals() const { return *shown_.approvals; }
    Moment moment() const { return chosen_ ? Moment::Chosen : presentMoment_; }
    /// Whether `present` is as of now.
    bool followsClock() const { return presentMoment_ == Moment::Now; }
    const Zone& zone() const { return zone_; }
    ReadOptions readOptions() const;
    /// For judging decisions beside `status` or `present`. Nothing is probed, and what the last probe found
    /// stands.
    CheckOptions checkOptionsAt(const Status& status) const;
    /// Set while the evidence on show can no longer be read. Its answer must not be presented as true.
    const std::optional<Problem>& lost() const { return lost_; }

    /// The one on show, or null.
    const Ledger* ledger() const { return shown_.timeline ? shown_.timeline->workspace.ledger() : nullptr; }
    Ledger ownLedger() const { return Ledger(ownLedger_); }
    bool showsOwnLedger() const {
        return ledger() != nullptr && ledger()->identity() == ownLedger().identity();
    }
    /// A change takes effect now, so changes are offered only while a ledger is on show as of now.
    bool canChange() const { return ledger() != nullptr && moment() == Moment::Now && !lost_; }
    /// Where changes to the ledger on show are sent. There has to be one on show.
    Destination destination() const { return {*ledger(), shown_.server.client}; }

    /// Who the server on show takes the user for. Null if no server is on show.
    const Caller* caller() const { return showsServer() ? &shown_.server.caller : nullptr; }
    bool showsServer() const { return shown_.server.client != nullptr; }
    /// False if a server is on show, and would refuse the user a request of this kind.
    bool may(const Request& request) const { return !showsServer() || authorise(*caller(), request); }
    /// Whether the user's token shows only some lanes, and so no decisions, approvals or audit.
    bool isNarrow() const { return shown_.server.caller.isNarrow(); }
    /// Why decisions and the audit cannot be read. Empty if they can.
    std::optional<Problem> whyNoEntries() const;

Q_SIGNALS:
    void openingChanged();
    /// Other evidence than before; `changed` follows.
    void opened();
    /// The evidence, the instant or the answer has changed.
    void changed();
    /// The present has moved on by some seconds, with the same answer.
    void aged();
    /// The cursor has moved ahead of the status; `changed` follows.
    void cursorMoved();
    /// A second has passed.
    void ticked();
    /// Two snapshots were opened at once. The later is on show, and this is the earlier.
    void compareRequested(const std::string& path);
    void failed(const std::string& what, const stillgreen::Problem& problem);
    /// The server at `url` could not be opened for want of a token that it accepts. It follows `failed`.
    void tokenRefused(const std::string& url);
    void done(const std::string& what);
    /// What `failed` once gave as its `what` has since been done.
    void mended(const std::string& what);
    void ownLedgerAbsent();

private:
    /// All that is known of the evidence on show.
    struct Loaded {
        std::shared_ptr<Follower> follower;
        SignedIn server; ///< Its client is null unless the evidence is a server's.
        std::shared_ptr<const Timeline> timeline;
        std::shared_ptr<const RecordSet> records;
        std::shared_ptr<const DecisionsByPremise> decisions;
        std::shared_ptr<const Approvals> approvals;
        /// A copy of the follower's, which this thread moves with the clock while a worker reads.
        std::shared_ptr<LiveAssessment> live;
    };
    struct Opened {
        Loaded loaded;
        Instant from;
        std::optional<Instant> sampleInstant;
    };

    /// On a worker. It keeps those parts of `known` that are still true, and is empty if all are.
    static Result<std::optional<Loaded>> load(Loaded known, Instant from, Instant now);
    static Result<Loaded> loadFromServer(const SignedIn& server, Instant from, Instant now);
    static Result<Opened> loadAfresh(const Origin& origin, const ReadOptions& options,
                                     std::optional<Instant> asOf,
                                     const ServerConnection::Settings& connection);
    void openWith(Origin origin, ReadOptions options, std::optional<Instant> asOf, std::string token = {});
    /// The work of `follow`, for a worker. Its result is as for `load`.
    std::function<Result<std::optional<Loaded>>()> nextLook();
    void afterLook(Result<std::optional<Loaded>> loaded);
    /// Reads a server's history with a second follower, while the first goes on following the present.
    void readHistory();
    void dropHistory();
    void accept(Loaded loaded);
    void onClock();
    void letGoOfThePast(Instant now);
    void judgePresent();
    void judgeShown();
    /// Returns whether the status is there already.
    bool replay(Instant instant, bool mayFollow);
    void rest(Moment moment);

    ReadOptions reading_;
    std::string ownLedger_;
    ServerConnection::Settings connection_;
    Zone zone_;
    Origin origin_;
    std::pair<Origin, ReadOptions> refused_;
    Duration clockOffset_{0};
    Instant wantedFrom_ = never;
    Instant askedFrom_ = never; ///< The earliest instant that a page has asked for since `letGoAt_`.
    Instant letGoAt_;
    Loaded shown_;
    std::shared_ptr<const Status> status_;
    std::shared_ptr<const Status> present_;
    Answers chosenAnswers_;
    Answers presentAnswers_;
    Instant presentChangesAt_ = never;
    std::optional<Problem> lost_;
    Moment presentMoment_ = Moment::Now;
    std::optional<Instant> chosen_;
    Instant cursor_;
    std::shared_ptr<std::atomic<double>> progress_ = std::make_shared<std::atomic<double>>(-1);
    LatestJob opening_;
    LatestJob following_;
    LatestJob replaying_;
    LatestJob readingHistory_;
    std::optional<Loaded> withHistory_; ///< What `readHistory` has read, until the next look shows it.
    bool followAgain_ = false;
    bool isOpeningOwnLedger_ = false;
    std::list<LatestJob> actions_;
    QTimer clock_;
    QTimer serverLooks_; ///< Runs only while a server is on show.
};

} // namespace stillgreen::ui
