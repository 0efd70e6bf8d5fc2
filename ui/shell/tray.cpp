#include "ui/shell/tray.h"

#include "app/lanes/answers.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

namespace stillgreen::ui {

Tray::Tray(Session& session, QWidget& window)
    : QSystemTrayIcon(iconOf(Glyph::Unknown), &window), session_(session) {
    const auto raise = [&window] {
        window.showNormal();
        window.activateWindow();
    };
    menu_.addAction("Show the console", this, raise);
    menu_.addAction("Quit", &window, &QWidget::close);
    setContextMenu(&menu_);
    notify = [this](const QString& title, const QString& text) { showMessage(title, text, icon()); };
    connect(this, &QSystemTrayIcon::activated, this, [raise](ActivationReason reason) {
        if (reason == Trigger)
            raise();
    });
    connect(&session, &Session::opened, this, [this] { answer_.reset(); });
    connect(&session, &Session::ticked, this, &Tray::refresh);
}

void Tray::setWanted(bool wanted) {
    wanted_ = wanted;
    answer_.reset();
    refresh();
    setVisible(wanted && isSystemTrayAvailable());
}

void Tray::refresh() {
    if (!wanted_ || !session_.timeline())
        return;
    const Instant now = clockNow();
    const Status status = session_.timeline()->statusAt(now, now, session_.zone());
    const Answers answers = answersFor(status, session_.lost().has_value());
    if (answer_ == answers.governed)
        return;

    setIcon(iconOf(glyphOf(answers.standing)));
    setToolTip("Stillgreen: " + qt(answers.governed));
    // Notification services read markup, and a lane's label is the user's own.
    if (std::exchange(answer_, answers.governed))
        notify(qt(answers.governed), shown(answers.governedDetail).replace('<', u'‹').replace('&', u'＆'));
}

} // namespace stillgreen::ui
