#pragma once

#include "core/events/events.h"

#include <span>

namespace stillgreen {

/// Everything known about one lane, indexed so that a question about an instant costs what
/// happened around that instant, not the whole history. Immutable.
class Lane {
public:
    /// Each list may be in any order. `runs` are whole runs, not reports.
    Lane(std::string id, std::vector<Declaration> declarations, std::vector<Mark> marks,
         std::vector<Run> runs, std::vector<Overlay> overlays = {}, std::span<const Outage> outages = {});

    const std::string& id() const { return id_; }

    /// Each in time order; runs by their anchor.
    std::span<const Declaration> declarations() const { return declarations_; }
    std::span<const Mark> marks() const { return marks_; }
    std::span<const Run> runs() const { return runs_; }

    bool hasSeveralHosts() const { return hasSeveralHosts_; }

    /// From its first declaration or run, except between a retirement and the next declaration.
    bool existsAt(Instant instant) const;

    /// When it was retired, if it still is at `instant`.
    std::optional<Instant> retiredAt(Instant instant) const;
    /// When it was last declared again after a retirement, or `distantPast`.
    Instant revivedBy(Instant instant) const;

    /// The newest declaration's, under the overlays. The first declaration also covers earlier runs; with
    /// none, the defaults hold.
    const LaneSettings& settingsAt(Instant instant) const;
    const std::string& labelAt(Instant instant) const;

    /// What the overlays up to `instant` come to.
    SettingsPatch overlayAt(Instant instant) const;

    /// The settings from each instant at which a declaration or an overlay gave some, in order.
    std::span<const Declaration> settingsHistory() const {
        return overlays_.empty() ? declarations_ : overlaid_;
    }

    /// When the schedule or its zone last changed, or `distantPast`. A lane's first schedule is no change.
    Instant scheduleChangedBy(Instant instant) const;

    /// The pauses as they were known at `instant`: merged, and in order.
    std::vector<Span> pausesKnownAt(Instant instant) const;

    /// Of the outages that had begun by `instant` and overlap `span`, the one that ends last; else null.
    const Outage* outageDuring(Span span, Instant instant) const;

    std::optional<Instant> lastSeenBy(Instant instant) const;
    /// Those of the newest declaration and of the newest `seen` marks.
    Gaps gapsAt(Instant instant) const;

    /// The runs that finished unskipped by `instant`, in the order of their ends, the worse last.
    std::span<const Run* const> resultsBy(Instant instant) const;
    const Run* lastSuccessBy(Instant instant) const;

    /// How many runs of any outcome ended after `from` and not after `to`.
    std::size_t countEnded(Instant from, Instant to) const;

    /// The runs anchored by `to` that had not ended before `from`, in the order of their anchors.
    std::vector<const Run*> runsDuring(Instant from, Instant to) const;

    /// The nearest instant at which something was declared, marked, started or ended.
    Instant eventAfter(Instant instant) const;  ///< Or `never`.
    Instant eventBefore(Instant instant) const; ///< Or `distantPast`.

    // Moving keeps the runs where they are, and the indexes that point at them; copying would not.
    Lane(Lane&&) = default;
    Lane& operator=(Lane&&) = default;
    ~Lane() = default;

private:
    void applyOverlays();
    std::string id_;
    std::vector<Declaration> declarations_;
    std::vector<Overlay> overlays_;
    std::vector<Declaration> overlaid_; ///< Empty unless there are overlays.
    std::vector<Mark> marks_;           ///< All but the `seen` ones.
    std::vector<Outage> outages_;       ///< Empty unless a run came by ping.
    std::vector<Instant> seen_;
    std::vector<Mark> seenWithGaps_;
    std::vector<Run> runs_;

    std::vector<Instant> latestEndSoFar_; ///< For each run, among the finished ones up to it.
    std::vector<const Run*> unfinished_;
    std::vector<const Run*> results_;
    std::vector<const Run*> successes_;
    std::vector<Instant> ends_;
    std::vector<Instant> eventTimes_;
    bool hasSeveralHosts_ = false;
};

} // namespace stillgreen
