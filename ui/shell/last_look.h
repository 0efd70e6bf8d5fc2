#pragma once

#include "ui/inbox.h"

namespace stillgreen::ui {

class Preferences;

/// Tells the inbox when the user last looked at the open ledger, so that what came since is marked as new. A
/// look ends with their last key or click before they quit, open something else, or leave the window alone
/// for an hour. So a console that is left open overnight misses nothing.
class LastLook : public QObject {
public:
    LastLook(Session& session, Inbox& inbox, Preferences& preferences);

    /// Has nothing count as new, as of now.
    void markAllSeen();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void startLooking();
    void noteActivity();

    Session& session_;
    Inbox& inbox_;
    Preferences& preferences_;
    std::string ledger_; ///< The name under which the look is saved. Empty for a sample or a file.
    std::optional<Instant> activeAt_; ///< The last key or click of the present look.
};

} // namespace stillgreen::ui
