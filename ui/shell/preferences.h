#pragma once

#include "app/workspace/origin.h"
#include "ui/theme/tokens.h"

#include <QSettings>

namespace stillgreen::ui {

/// What the console remembers from one start to the next.
class Preferences {
public:
    explicit Preferences(const QString& file) : settings_(file, QSettings::IniFormat) {}

    /// The default file, in the user's configuration folder.
    static QString usualFile();

    std::optional<Theme> theme() const {
        return fromName<Theme>(settings_.value("theme").toString().toStdString());
    }
    void setTheme(Theme theme);

    bool localTime() const { return settings_.value("localTime").toBool(); }
    void setLocalTime(bool on) { settings_.setValue("localTime", on); }

    bool trayIcon() const { return settings_.value("trayIcon").toBool(); }
    void setTrayIcon(bool on) { settings_.setValue("trayIcon", on); }

    QByteArray geometry() const { return settings_.value("geometry").toByteArray(); }
    void setGeometry(const QByteArray& geometry) { settings_.setValue("geometry", geometry); }

    /// When the user last looked at the ledger or the server of that name.
    std::optional<Instant> lookedAt(const std::string& ledger) const;
    void setLookedAt(const std::string& ledger, Instant instant);

    /// The recently opened files, latest first. Each entry lists the paths that were opened together.
    QList<QStringList> recent() const;
    void remember(const Origin& origin);

private:
    QSettings settings_;
};

} // namespace stillgreen::ui
