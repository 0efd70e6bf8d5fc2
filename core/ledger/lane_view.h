#pragma once

#include "core/ledger/lane_scope.h"
#include "core/ledger/store.h"
#include "core/reconcile/renames.h"

#include <map>
#include <set>

namespace stillgreen {

/// Which lanes of one state of a ledger are inside a LaneScope, and how each event looks from inside it.
///
/// Where an event that is shown names an outside lane, it gets a mask such as `(hidden lane 1)` in its place.
/// Masks are numbered in order of first mention, so they say nothing of the lanes behind them.
class LaneView {
public:
    /// Reads every lane's settings from `whole`, which is a store that is not narrowed.
    LaneView(Store& whole, LaneScope scope);

    /// A text that changes whenever a view of `whole` could. It is much cheaper to get than a view.
    [[nodiscard]] static std::string revisionOf(Store& whole);

    const LaneScope& scope() const { return scope_; }
    /// Whether the lane with this current or former id is inside. The lane need not exist.
    bool has(std::string_view id) const;
    bool hasByTag(const std::string& id) const { return tagged_.contains(renames_.currentId(id)); }
    /// Whether the lane is outside, and was inside under an earlier id or earlier settings.
    bool hasLost(const std::string& id) const { return lost_.contains(renames_.currentId(id)); }
    /// The current ids of the lanes inside that have a declaration or an overlay.
    const std::set<std::string>& lanesWithSettings() const { return withSettings_; }

    /// Treats `id` as inside. It is for a new lane whose tags have not been stored yet.
    void admit(const std::string& id) { admitted_.insert(id); }

    /// Returns whether the event may be seen from inside. If so, it removes what names an outside lane.
    [[nodiscard]] bool show(Event& event) const;

    /// Renames that make each mask a former id of its lane, so that a judge who is given the outside lanes
    /// finds them by their masks.
    std::vector<Rename> unmaskings() const;
    bool hasMasks() const { return !laneMasks_.empty(); }
    /// Whether this lane inside has ever needed an outside lane, or been polled by one.
    bool namesHiddenLane(const std::string& id) const { return namingHidden_.contains(id); }
    /// Whether the lane is a masked one, or lies upstream of one.
    bool isBehindMask(const std::string& id) const { return behindMasks_.contains(renames_.currentId(id)); }
    /// Whether a verdict under this declaration, as `show` left it, can depend on an outside lane's runs
    /// through `needs`.
    bool restsOnHiddenInput(const Declaration& shown) const;

private:
    using Graph = std::map<std::string, std::set<std::string>>;
    using Masks = std::map<std::string, std::string>;

    bool matchesPattern(const std::string& id) const;
    void sortLanes(const std::map<Sequence, Event>& events);
    void numberMasks(const std::map<Sequence, Event>& events);
    void followNeeds(const std::map<Sequence, Event>& events);
    void maskLane(std::string& id) const;
    void maskNames(Event& event) const;

    LaneScope scope_;
    Renames renames_;
    // Except for `admitted_`, these sets hold current ids.
    std::set<std::string> tagged_;
    std::set<std::string> lost_;
    std::set<std::string> withSettings_;
    std::set<std::string> admitted_;
    std::set<std::string> namingHidden_;
    std::set<std::string> behindMasks_;
    std::set<std::string> downstreamOfHidden_; ///< Lanes that have needed an outside lane, directly or not.
    std::set<std::string> overlaidWithHidden_; ///< Those of `downstreamOfHidden_` that did so in an overlay.
    Masks laneMasks_;                          ///< By the id as it is written in the events.
    Masks inputMasks_;                         ///< By the name of an incomplete input.
};

} // namespace stillgreen
