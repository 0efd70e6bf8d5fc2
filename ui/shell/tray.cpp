#include "ui/shell/tray.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

namespace stillgreen::ui {

Tray::Tray(Session& session, Inbox& inbox, QWidget& window)
    : QSystemTrayIcon(iconOf(Glyph::Unknown), &window), session_(session), window_(window) {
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
    connect(&session, &Session::changed, this, &Tray::refresh);
    connect(&inbox, &Inbox::incidentsOpened, this, &Tray::tellOf);
}

void Tray::setWanted(bool wanted) {
    wanted_ = wanted;
    setVisible(wanted && isSystemTrayAvailable());
}

void Tray::refresh() {
    const Answers& answers = session_.presentAnswers();
    // A file's own instant says nothing of the present.
    const Glyph glyph = session_.followsClock() ? glyphOf(answers) : Glyph::Unknown;
    if (std::exchange(glyph_, glyph) != glyph) {
        setIcon(iconOf(glyph));
        window_.setWindowIcon(icon());
    }
    setToolTip("Stillgreen: " +
               qt(session_.followsClock() ? answers.governed : "showing a file as it was saved"));
    if (const bool isLost = session_.lost().has_value(); !std::exchange(wasLost_, isLost) && isLost)
        tell(answers.governed, answers.governedDetail);
}

void Tray::tellOf(const std::vector<Incident>& incidents) const {
    std::vector<std::string> lines;
    for (const Incident& incident : incidents)
        lines.push_back(incident.lane + ' ' + std::string(lanePredicate(incident.reason)));
    if (session_.followsClock())
        tell(incidents.size() == 1 ? "An incident opened"
                                   : std::to_string(incidents.size()) + " incidents opened",
             listed(lines, "and", 4));
}

void Tray::tell(const std::string& title, const std::string& text) const {
    // Notification services interpret markup, which a lane's id could contain.
    if (wanted_)
        notify(qt(title), shown(text).replace('<', u'‹').replace('&', u'＆'));
}

} // namespace stillgreen::ui
