#pragma once

#include "app/notify/open_alerts.h"
#include "core/ledger/trail.h"

namespace stillgreen::notify {

/// Records, in the user's state folder, how far a ledger had got and which alerts were open. A ledger that is
/// restored by hand, or loses commits in a failover, cannot itself know that it has gone back. This is the
/// only state that a server or a sender keeps outside its ledger. It is for one thread at a time.
class Bookmark {
public:
    /// Loads the bookmark that an earlier process saved, if there is one.
    explicit Bookmark(Ledger ledger);
    Bookmark(const Bookmark&) = delete;
    Bookmark& operator=(const Bookmark&) = delete;
    ~Bookmark();

    /// If the ledger has gone back, records the lost span and the open alerts in it, and returns the span.
    [[nodiscard]] Result<std::optional<Outage>> recordAnyLoss(Instant now);

    /// Notes how far the ledger has got, and the alerts if they may have changed. A file that cannot be
    /// written is tried again at the next call.
    [[nodiscard]] Result<void> advance(const FeedPosition& position, std::optional<OpenAlerts> alerts,
                                       Instant now);

    const OpenAlerts& alerts() const { return alerts_; }

private:
    Result<void> saveTrail();

    Ledger ledger_;
    std::string path_; ///< The path of the two bookmark files, without their extensions.
    Trail trail_;
    bool trailIsUnsaved_ = false;
    Deadline nextSave_;
    OpenAlerts alerts_;
    std::string alertsText_;
    bool alertsAreUnsaved_ = false;
};

/// The warning for a lost span: `the ledger has gone back to an earlier copy, …`
[[nodiscard]] std::string lossInWords(const Outage& lost);

} // namespace stillgreen::notify
