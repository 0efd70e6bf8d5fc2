#pragma once

#include "ui/session.h"

#include <QMenu>
#include <QSystemTrayIcon>

namespace stillgreen::ui {

/// Shows the governed answer as of now, whatever instant the window shows, and says when it changes.
class Tray : public QSystemTrayIcon {
public:
    Tray(Session& session, QWidget& window);

    void setWanted(bool wanted);

    /// By default, a message from the icon.
    std::function<void(const QString& title, const QString& text)> notify;

private:
    void refresh();

    Session& session_;
    QMenu menu_;
    bool wanted_ = false;
    std::optional<std::string> answer_;
};

} // namespace stillgreen::ui
