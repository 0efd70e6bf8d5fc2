#include "ui/shell/preferences.h"

#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "ui/sign_in.h"
#include "ui/text.h"

#include <QFileInfo>

namespace stillgreen::ui {

namespace {

/// A ledger's name may have slashes, which a key cannot.
QString lookKeyOf(const std::string& ledger) {
    return qt("looked/" + sha256(ledger).substr(0, 16));
}

} // namespace

QString Preferences::usualFile() {
    return qt(userFolder("XDG_CONFIG_HOME", ".config") + "/stillgreen/console.ini");
}

void Preferences::setTheme(Theme theme) {
    settings_.setValue("theme", qt(nameOf(theme)));
}

std::optional<Instant> Preferences::lookedAt(const std::string& ledger) const {
    const Result<Instant> saved = parseInstant(settings_.value(lookKeyOf(ledger)).toString().toStdString());
    return saved ? std::optional(*saved) : std::nullopt;
}

void Preferences::setLookedAt(const std::string& ledger, Instant instant) {
    settings_.setValue(lookKeyOf(ledger), qt(formatInstant(instant)));
}

QList<QStringList> Preferences::recent() const {
    QList<QStringList> entries;
    for (int index = 0; settings_.contains("recent/" + QString::number(index)); ++index)
        entries << settings_.value("recent/" + QString::number(index)).toStringList();
    return entries;
}

void Preferences::remember(const Origin& origin) {
    constexpr int most = 8;
    if (origin.kind == Origin::Kind::Sample || origin.names.front() == "-")
        return;
    QStringList paths;
    for (const std::string& name : origin.names) {
        if (namesServer(origin))
            paths << qt(name);
        else if (isServerLocation(name))
            paths << qt(Ledger(name).path());
        else
            paths << QFileInfo(qt(name)).absoluteFilePath();
    }
    QList<QStringList> entries = recent();
    entries.removeAll(paths);
    entries.prepend(paths);
    for (int index = 0; index < std::min<qsizetype>(entries.size(), most); ++index)
        settings_.setValue("recent/" + QString::number(index), entries[index]);
}

} // namespace stillgreen::ui
