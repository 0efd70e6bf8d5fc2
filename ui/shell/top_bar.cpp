#include "ui/shell/top_bar.h"

#include "app/lanes/answers.h"
#include "ui/widgets/layouts.h"

#include <QProgressBar>
#include <QPushButton>

namespace stillgreen::ui {

TopBar::TopBar(Session& session, const Actions& actions)
    : session_(session), progress_(named("Progress", new QProgressBar)), now_(button("Now", actions.now)),
      reset_(button("Reset time", actions.resetTime)) {
    setProperty("role", "bar");
    progress_->setTextVisible(false);
    progress_->setFixedSize(90, 6);
    QPushButton* exportButton = button("Export…", actions.exportSnapshot);
    exportButton->setProperty("role", "primary");
    named("As of", instant_)->onEntered = [this](Instant instant) { session_.showInstant(instant); };

    verified_->setLayout(row({new GlyphView(14, Glyph::Check), verification_}, 6));
    opening_->setLayout(row({new OneLine(Type::Small, Tone::Muted, "Opening"), progress_,
                             button("Cancel", [this] { session_.cancelOpening(); })}));
    timeAndExport_->setLayout(row({named("Moment", moment_), instant_, zone_, now_, reset_,
                                   button("Copy report", actions.copyReport), exportButton}));
    setLayout(row(
        {button("Open…", actions.open), named("Source", name_), verified_, opening_, spring, timeAndExport_},
        12, {12, 8, 12, 8}));
    for (QWidget* part : {verified_, opening_, timeAndExport_})
        part->hide();

    progressTimer_.callOnTimeout(this, &TopBar::presentOpening);
    connect(&session, &Session::openingChanged, this, &TopBar::presentOpening);
    connect(&session, &Session::changed, this, &TopBar::present);
    connect(&session, &Session::ticked, this, &TopBar::present);
}

void TopBar::focusInstant() {
    instant_->setFocus();
    instant_->selectAll();
}

void TopBar::resizeEvent(QResizeEvent* /*event*/) {
    present();
}

void TopBar::presentOpening() {
    constexpr int steps = 100;
    constexpr std::chrono::milliseconds interval{80};
    opening_->setVisible(session_.isOpening());
    progress_->setRange(0, session_.progress() >= 0 ? steps : 0);
    progress_->setValue(static_cast<int>(session_.progress() * steps));
    if (session_.isOpening())
        progressTimer_.start(interval);
    else
        progressTimer_.stop();
}

void TopBar::present() {
    if (!session_.status())
        return;
    using Moment = Session::Moment;
    const Status& status = *session_.status();
    const Workspace& workspace = session_.timeline()->workspace;
    const Moment moment = session_.moment();
    const bool lost = session_.lost().has_value();

    name_->present(shortNameOf(status.source));
    name_->setToolTip(toolTipOf(shown(status.source)));
    verification_->present(verificationInWords(workspace));
    verified_->setVisible(workspace.snapshot() != nullptr && !lost && width() >= 1300);
    moment_->present(lost                                  ? "NOT FOLLOWING"
                     : moment == Moment::Now               ? "● NOW"
                     : moment == Moment::Saved             ? "AS SAVED"
                     : status.assessment.asOf > status.now ? "FORECAST"
                                                           : "REPLAY");
    moment_->setTone(lost ? Tone::Bad : moment == Moment::Now ? Tone::Marked : Tone::Warning);
    instant_->present(status.times);
    zone_->present(status.times.zone.name());
    now_->setVisible(moment != Moment::Now);
    reset_->setVisible(workspace.ownInstant() && moment != Moment::Saved);
    timeAndExport_->show();
}

} // namespace stillgreen::ui
