#pragma once

#include "app/service/service.h"
#include "ui/session.h"
#include "ui/widgets/labels.h"

#include <QStatusBar>

namespace stillgreen::ui {

/// The status bar: what is open, what was last done, who a server takes the user for, and whether polling and
/// sending are running. Each has a place of its own, so that none is drawn over another.
class StatusLine : public QStatusBar {
public:
    StatusLine(Session& session, QAction* undo);

    /// Makes this process poll and send for the user's own ledger, starting when that ledger is first opened.
    void serveOwnLedger() { serves_ = true; }
    /// The channels that nobody would send to if this process ended.
    std::vector<std::string> channelsSentOnlyHere() const {
        return service_ ? service_->channelsSentOnlyHere() : std::vector<std::string>();
    }

private:
    bool showsOwnLedger() const;
    void startService();
    void present();
    void presentReadings();
    void presentDuties();

    Session& session_;
    Label* contents_ = new OneLine(Type::Small, Tone::Muted);
    Label* readings_ = new OneLine(Type::Small);
    Label* message_ = new OneLine(Type::Small);
    Label* caller_ = new OneLine(Type::Small, Tone::Muted);
    Label* polling_ = new OneLine(Type::Small);
    Label* sending_ = new OneLine(Type::Small);
    QTimer messageTimer_;
    LatestJob asking_;
    Instant askedAt_ = distantPast;
    bool wasLost_ = false;
    bool serves_ = false;
    std::unique_ptr<service::Service> service_;
};

} // namespace stillgreen::ui
