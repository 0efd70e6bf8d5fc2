#pragma once

#include "core/ledger/engine.h"
#include "core/ledger/feed.h"
#include "core/ledger/lane_view.h"

#include <mutex>

/// How a ledger is narrowed to a LaneScope. lane_view.h decides what can be seen, and narrowed_store.h
/// applies that to every read and write. Only judging looks past it: an outside lane that an inside one needs
/// is read and judged as usual, and then dropped from the fleet.
///
/// In all of these files, `whole` is the store of the ledger before it was narrowed.
namespace stillgreen {

/// An engine whose stores are NarrowedStores of another engine's.
class NarrowedEngine final : public Engine {
public:
    NarrowedEngine(std::shared_ptr<Engine> whole, LaneScope scope)
        : whole_(std::move(whole)), scope_(std::move(scope)) {}

    Result<void> transact(Store::Access access, Duration timeout,
                          const std::function<void(Store&)>& work) override;
    void keepConnections(bool keep) override { whole_->keepConnections(keep); }

    /// A text that differs between scopes, and names no lane.
    std::string fingerprint() const;

    /// The view of the state that `whole` is in. It is made again only when settings have changed.
    std::shared_ptr<const LaneView> viewOf(Store& whole);

    /// Runs `work` on the narrowed store, and refuses its writes if they reach outside.
    void within(Store& whole, const std::function<void(Store&)>& work);

private:
    const std::shared_ptr<Engine> whole_;
    const LaneScope scope_;
    std::mutex mutex_;
    std::string revision_;
    std::shared_ptr<const LaneView> view_;
};

/// The `events` that can be seen from inside, as they look there.
[[nodiscard]] std::vector<Event> shownOf(const LaneView& view, std::span<const Event> events);

/// The events that suffice to judge the inside lanes of a query as the whole ledger would. They include those
/// of outside lanes that are needed, so build them with `fleetInside`.
[[nodiscard]] FleetBuilder eventsToJudgeInside(const LaneView& view, Store& whole,
                                               std::span<const Event> spooled, LedgerQuery ledgerQuery);
[[nodiscard]] Result<Fleet> fleetInside(const LaneView& view, FleetBuilder events);

/// The feed of a narrowed ledger. A change to an outside lane that an inside one depends on appears as a
/// `seen` mark of the inside lane, so that the reader judges that lane again.
[[nodiscard]] Feed feedInside(const std::shared_ptr<const LaneView>& view, Store& whole,
                              const FeedPosition& position, std::span<const Event> spooled);

} // namespace stillgreen
