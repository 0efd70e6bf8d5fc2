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

    /// Called with what is going wrong with polling and sending here, whenever that changes.
    std::function<void(const std::vector<std::string>&)> onTroubles;

private:
    void presentTroubles();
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
    QAction* undo_;
    std::string lastMessage_;
    std::vector<std::string> troubles_;
    /// Why the configuration could not be read at the start, and the empty one that stands in until it can.
    std::string startFault_;
    std::shared_ptr<const service::Configuration> standIn_;
    bool wasLost_ = false;
    bool serves_ = false;
    std::unique_ptr<service::Service> service_;
};

} // namespace stillgreen::ui
