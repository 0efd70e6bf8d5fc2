#pragma once

#include "core/reconcile/holiday_lists.h"
#include "core/reconcile/pause_index.h"

#include <map>
#include <memory>
#include <span>
#include <unordered_set>

namespace stillgreen {

/// How far a lane was on its way into or out of an incident at some instant. Each time is `never` if it does
/// not apply.
struct IncidentProgress {
    Instant troubleSince = never;
    Instant maintenanceSince = never;
    Instant latestReasonAt = never; ///< When the open incident's reason last changed.
};

/// The events of one lane, each list in any order.
struct LaneEvents {
    std::vector<Declaration> declarations;
    std::vector<Mark> marks;
    std::vector<Run> runs; ///< Whole runs, not reports.
    std::vector<Overlay> overlays;
    std::vector<Remark> remarks;
    std::span<const Outage> outages;
    std::vector<std::string> formerIds; ///< Oldest first.
    std::vector<Undo> undos;
    std::vector<Doubt> doubts;
    std::vector<NextDue> nextDues;
    std::vector<Alias> healthchecksAliases;
    /// The ends of further results that are needed only for the lane's rhythm, and so were not read whole.
    /// The empty key has those of the whole lane, and a host's name those of that host.
    std::map<std::string, std::vector<Instant>> furtherEnds;
    IncidentProgress atHorizon; ///< Known only for a lane from an export's history.
    /// The lane comes from an export with no history, which has each lane's state but not its exact reason.
    bool isSimplified = false;
    HolidayLists holidays;
};

/// What was wrong with a needed lane when a run began.
struct InputFinding {
    enum class Kind {
        InTrouble,
        NotDone,      ///< The needed lane had not run for the due time that this run should follow.
        StillRunning, ///< The needed lane's earlier run is good enough, so this is only a caution.
        Absent,       ///< The needed lane did not exist, and is ignored.
    };

    std::string lane; ///< The needed lane's id, as written in `needs`.
    Kind kind = Kind::InTrouble;

    bool isBad() const { return kind <= Kind::NotDone; }
};

/// How the id of a lane that records the polls of a source begins.
inline constexpr std::string_view sourceLanePrefix = "source/";

[[nodiscard]] inline bool isSourceLane(std::string_view id) {
    return id.starts_with(sourceLanePrefix);
}

/// Whether the lane records the polls of a source or the deliveries to a channel, and not a user's job.
[[nodiscard]] inline bool isOurOwnLane(std::string_view id) {
    return isSourceLane(id) || id.starts_with("channel/");
}

/// Applies the overlays and the holidays to the declarations. Returns the effective settings at each change,
/// in time order.
[[nodiscard]] std::vector<Declaration> settingsOverTime(std::vector<Declaration> declarations,
                                                        std::vector<Overlay> overlays,
                                                        const HolidayLists& holidays = {});

/// Everything known about one lane, indexed so that a question about an instant costs what
/// happened around that instant, not the whole history. Immutable once it is in a Fleet.
class Lane {
public:
    /// The lanes of sources, by the id that this lane's declarations give.
    using Sources = std::map<std::string, std::shared_ptr<const Lane>, std::less<>>;

    Lane(std::string id, LaneEvents events, std::string host = {});

    const std::string& id() const { return id_; }
    /// The ids that the lane had before it was renamed, oldest first.
    std::span<const std::string> formerIds() const { return formerIds_; }
    /// Whether `ids` holds the lane's current id or a former one.
    bool isAmong(const std::unordered_set<std::string_view>& ids) const;
    const std::string& firstId() const { return formerIds_.empty() ? id_ : formerIds_.front(); }

    /// The lane's events of each kind, in time order. Runs are ordered by their anchor.
    std::span<const Declaration> declarations() const { return declarations_; }
    std::span<const Overlay> overlays() const { return overlays_; }
    std::span<const Mark> marks() const { return marks_; }
    std::span<const Pause> pauses() const { return pauses_; }
    std::span<const Run> runs() const { return runs_; }
    std::span<const Remark> remarks() const { return remarks_; }
    std::span<const Doubt> doubts() const { return doubts_; }
    std::span<const NextDue> nextDues() const { return nextDues_; }
    /// The time of every `seen` mark, and the marks themselves where they have `gaps` or `from`.
    std::span<const Instant> seenTimes() const { return seen_; }
    std::span<const Mark> seenWithFindings() const { return seenWithFindings_; }
    /// The outages that can bear on this lane, in the order in which they began.
    std::span<const Outage> outages() const { return outages_; }

    const HolidayLists& holidayLists() const { return holidays_; }

    const IncidentProgress& atHorizon() const { return atHorizon_; }
    bool isSimplified() const { return isSimplified_; }
    bool hasSeveralHosts() const { return hasSeveralHosts_; }
    /// Whether the lane was migrated from Healthchecks, or created by a ping with `?create=1`.
    bool isFromHealthchecks() const { return isFromHealthchecks_; }

    /// One view of this lane per host, sorted by host name, each with only that host's runs. Empty unless the
    /// lane's settings have ever judged hosts separately.
    std::span<const Lane> byHost() const { return byHost_; }
    /// The host's name, for a view from `byHost`. Empty for the whole lane.
    const std::string& host() const { return host_; }
    /// For a view from `byHost`: whether the host has been retired since its last run began.
    bool hostIsRetiredAt(Instant instant) const;

    /// The ids of all lanes that have ever been in this lane's `needs`, sorted.
    std::span<const std::string> everNeeded() const { return everNeeded_; }
    /// The ids in `everNeeded`, and those of the sources that have ever polled for this lane.
    std::span<const std::string> everUpstream() const { return everUpstream_; }
    /// What was wrong with the needed lanes when `run` began. Empty unless `run` is a success.
    std::span<const InputFinding> inputsOf(const Run& run) const;
    void noteInput(const Run& run, InputFinding finding);

    /// The lane id of the source that polls for this lane at `instant`, or empty.
    std::string_view sourceIdAt(Instant instant) const;
    /// The lane that `sourceIdAt` names. Null if there is no source, or if its lane was not loaded.
    const Lane* sourceAt(Instant instant) const;
    const Sources& sources() const { return sources_; }
    void attachSource(const std::string& id, std::shared_ptr<const Lane> source) {
        sources_.emplace(id, std::move(source));
    }

    /// A lane exists from its first declaration or run, except between a retirement and the next declaration.
    bool existsAt(Instant instant) const;

    /// When the lane was retired, if it is still retired at `instant`.
    std::optional<Instant> retiredAt(Instant instant) const;
    /// Whether a person has retired the lane since its last declaration. A source also retires a lane, when
    /// its job disappears.
    bool isRetiredByPersonAt(Instant instant) const;
    /// When the lane was last declared again after a retirement, or `distantPast`.
    Instant revivedBy(Instant instant) const;

    /// The settings of the newest declaration, with the overlays applied. The first declaration also covers
    /// earlier instants. A lane with no declaration has the defaults.
    const LaneSettings& settingsAt(Instant instant) const;
    const std::string& labelAt(Instant instant) const;

    /// All overlays up to `instant`, merged into one patch.
    SettingsPatch overlayAt(Instant instant) const;

    /// The effective settings after each declaration, overlay or change of holidays, in time order.
    std::span<const Declaration> settingsHistory() const {
        return overlaid_.empty() ? declarations_ : overlaid_;
    }

    /// When the schedule or its zone last changed, or `distantPast`. A lane's first schedule is no change.
    Instant scheduleChangedBy(Instant instant) const;
    std::span<const Instant> scheduleChanges() const { return scheduleChanges_; }

    /// The pauses as they were known at `instant`, planned ones too: merged, and in order.
    std::vector<Span> pausesKnownAt(Instant instant) const;
    const PauseIndex& pauseIndex() const { return pauseIndex_; }
    /// Whether the lane's settings have ever had a maintenance window.
    bool hasMaintenance() const { return hasMaintenance_; }

    /// The outage that ends last, among those that overlap `span` and had begun by `instant`; or null. If
    /// `byPing` is false the report needs no server, so only outages that lost data count.
    const Outage* outageDuring(Span span, bool byPing, Instant instant) const;
    bool hasOutages() const { return !outages_.empty(); }
    /// Whether the lane was in trouble when the ledger was restored from an earlier copy, and no run has
    /// finished since.
    bool hasLostTroubleAt(Instant instant) const;

    std::optional<Instant> lastSeenBy(Instant instant) const;
    /// The last due time that the lane's scheduler had announced by `instant`, or `never`.
    Instant announcedDueAt(Instant instant) const;
    /// The instant from which runs are expected, for a lane that has never finished one.
    Instant owesSince(Instant instant) const;
    /// Whether the job has disappeared: a `gone` mark is newer than the last declaration, `seen` mark and
    /// run.
    bool hasVanishedBy(Instant instant) const;
    /// Whether a run began or ended, or an import covered the lane, in the span (`from`, `to`].
    bool hasEvidenceBetween(Instant from, Instant to) const;
    /// What imports could not show about this lane at `instant`: the gaps stored with its declaration, and
    /// with the latest import or poll that saw it.
    Gaps gapsAt(Instant instant) const;
    /// The cause that the newest `seen` marks give, or empty.
    std::string_view causeSeenAt(Instant instant) const;
    /// What imports could not read about this lane, as of `instant`: the latest doubt for each file format or
    /// polled source, unless it has been cleared.
    std::vector<const Doubt*> doubtsAt(Instant instant) const;

    /// The lane's results: the runs that had finished by `instant` and were not skipped. They are sorted by
    /// end, and on a tie the worse outcome comes last.
    std::span<const Run* const> resultsBy(Instant instant) const;
    /// The sorted end times of the results up to `instant`, including those from `furtherEnds`. Empty for a
    /// lane that has never been judged by its rhythm.
    std::span<const Instant> resultEndsBy(Instant instant) const;
    std::span<const Run* const> successesBy(Instant instant) const;
    const Run* lastSuccessBy(Instant instant) const;

    /// How many runs of any outcome ended after `from` and not after `to`.
    std::size_t countEnded(Instant from, Instant to) const;

    /// The runs anchored by `to` that had not ended before `from`, in the order of their anchors.
    std::vector<const Run*> runsDuring(Instant from, Instant to) const;

    /// The runs whose anchor lies in `span`, and how many of those were skipped.
    std::span<const Run> runsAnchoredIn(Span span) const;
    std::size_t countSkippedIn(Span span) const;

    /// The nearest instant, after or before `instant`, at which the lane has an event.
    Instant eventAfter(Instant instant) const;  ///< `never` if there is none.
    Instant eventBefore(Instant instant) const; ///< `distantPast` if there is none.

    // A Lane can be moved but not copied, because its indexes point into `runs_`.
    Lane(Lane&&) = default;
    Lane& operator=(Lane&&) = default;
    ~Lane() = default;

private:
    void splitByHost(const LaneEvents& events, std::map<std::string, std::vector<Instant>>& furtherEnds);
    void indexSettings();
    void indexOutages(std::span<const Outage> outages);
    void indexMarks();
    void indexFindings(std::vector<Doubt> doubts, std::vector<NextDue> nextDues);
    void indexRuns();
    void indexResultEnds(std::vector<Instant> further);

    std::string id_;
    std::string host_;
    std::vector<std::string> formerIds_;
    std::vector<Declaration> declarations_;
    std::vector<Overlay> overlays_;
    std::vector<Declaration> overlaid_; ///< Empty unless there are overlays, or the lane's holidays changed.
    std::vector<Mark> marks_;           ///< All marks except `seen` marks.
    std::vector<Pause> pauses_;
    std::vector<Outage> outages_; ///< All outages if a run came by ping, else only those that lost data.
    std::vector<Instant> seen_;
    std::vector<Mark> seenWithFindings_; ///< The `seen` marks that have `gaps` or `from`.
    std::vector<Doubt> doubts_;
    std::vector<NextDue> nextDues_;
    std::vector<Remark> remarks_;
    std::vector<Lane> byHost_;
    std::vector<std::string> everNeeded_;
    std::vector<std::string> everUpstream_;
    Sources sources_;
    /// Keyed by a run's anchor and `scheduledAt`, which are all that its findings depend on.
    std::map<std::pair<Instant, std::optional<Instant>>, std::vector<InputFinding>> inputs_;
    std::vector<Run> runs_;

    PauseIndex pauseIndex_;
    std::vector<Instant> scheduleChanges_;
    std::vector<Instant> retirements_;
    std::vector<Instant> hostRetirements_;
    std::vector<Instant> revivals_;
    std::vector<Instant> goneTimes_;
    std::vector<const Mark*> lostMarks_;
    /// The outages that end later than all that began before them, and the same among those that lost data.
    std::vector<const Outage*> furthestOutages_;
    std::vector<const Outage*> furthestLosses_;
    std::vector<Instant> doubtTimes_;
    /// For each input, the doubts that are ever its latest, in the order in which they take effect.
    std::vector<std::vector<const Doubt*>> doubtsByInput_;

    /// For each of `runs_`, the latest end among the runs up to it.
    std::vector<Instant> latestEndSoFar_;
    std::vector<const Run*> unfinished_;
    std::vector<const Run*> results_;
    std::vector<const Run*> successes_;
    std::vector<Instant> resultEnds_;
    std::vector<Instant> skippedAnchors_;
    std::vector<Instant> ends_;
    std::vector<Instant> eventTimes_;
    HolidayLists holidays_;
    IncidentProgress atHorizon_;
    bool isSimplified_ = false;
    bool hasSeveralHosts_ = false;
    bool hasMaintenance_ = false;
    bool isFromHealthchecks_ = false;
};

} // namespace stillgreen
