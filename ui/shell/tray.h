#pragma once

#include "ui/inbox.h"
#include "ui/session.h"
#include "ui/theme/glyphs.h"

#include <QMenu>
#include <QSystemTrayIcon>

namespace stillgreen::ui {

/// Shows the governed answer as of now, whatever instant the window shows, in the tray and as the window's
/// icon. It notifies of incidents as they open, and of evidence that is lost.
class Tray : public QSystemTrayIcon {
public:
    Tray(Session& session, Inbox& inbox, QWidget& window);

    void setWanted(bool wanted);

    /// Shows a desktop notification. By default it is a message from the tray icon.
    std::function<void(const QString& title, const QString& text)> notify;

private:
    void refresh();
    void tell(const std::string& title, const std::string& text) const;
    void tellOf(const std::vector<Incident>& incidents) const;

    Session& session_;
    QWidget& window_;
    QMenu menu_;
    bool wanted_ = false;
    bool wasLost_ = false;
    std::optional<Glyph> glyph_;
};

} // namespace stillgreen::ui
