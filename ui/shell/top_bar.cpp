#include "ui/shell/top_bar.h"

#include "app/present/answers.h"
#include "ui/widgets/layouts.h"

#include <QProgressBar>
#include <QPushButton>

namespace stillgreen::ui {

namespace {

/// The badge that says whether the window shows the present, a saved instant or a replay.
Piece momentBadge(const Session& session) {
    if (session.lost())
        return {"NOT FOLLOWING", Tone::Bad};
    const bool isSample = session.origin().kind == Origin::Kind::Sample && session.ledger() != nullptr;
    if (session.moment() == Session::Moment::Now)
        return {isSample ? "● SAMPLE" : "● NOW", Tone::Marked};
    if (session.moment() == Session::Moment::Saved)
        return {"AS SAVED", Tone::Warning};
    const Status& status = *session.status();
    return {status.assessment.asOf > status.now ? "FORECAST" : "REPLAY", Tone::Warning};
}

} // namespace

TopBar::TopBar(Session& session, const Actions& actions)
    : session_(session), progress_(named("Progress", new QProgressBar)),
      palette_(button("Go to…  Ctrl+K", actions.palette)), copy_(button("Copy report", actions.copyReport)),
      handover_(button("Handover…", actions.handover)), now_(button("Now", actions.now)),
      reset_(button("Reset time", actions.resetTime)) {
    setProperty("role", "bar");
    progress_->setTextVisible(false);
    progress_->setFixedSize(90, 6);
    QPushButton* exportButton = button("Export…", actions.exportSnapshot);
    named("As of", instant_)->onEntered = [this](Instant instant) { session_.showInstant(instant); };

    verified_->setLayout(row({new GlyphView(14, Glyph::Check), named("Verification", verification_)}, 6));
    opening_->setLayout(row({new OneLine(Type::Small, Tone::Muted, "Opening"), progress_,
                             button("Cancel", [this] { session_.cancelOpening(); })}));
    timeAndExport_->setLayout(
        row({named("Moment", moment_), instant_, zone_, now_, reset_, copy_, handover_, exportButton}));
    setLayout(row({row({named("Back", button("←", actions.back)),
                        named("Forward", button("→", actions.forward)), button("Open…", actions.open)},
                       4),
                   named("Source", name_), verified_, opening_, spring, palette_, timeAndExport_},
                  12, {12, 5, 12, 5}));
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

    const Status& status = *session_.status();
    const Workspace& workspace = session_.timeline()->workspace;
    const bool isNow = session_.moment() == Session::Moment::Now;
    const Piece badge = momentBadge(session_);

    name_->present(shortNameOf(session_.name()));
    name_->setToolTip(toolTipOf(shown(session_.name())));
    verification_->present(width() >= 1400 ? "Verified. " + verificationInWords(workspace) : "Verified");
    verification_->setMinimumWidth(verification_->fontMetrics().horizontalAdvance("Verified") + 2);
    verified_->setToolTip(qt(verificationInWords(workspace)));
    verified_->setVisible(workspace.snapshot() != nullptr && !session_.lost());
    moment_->present(badge.text);
    moment_->setTone(badge.tone);
    instant_->present(isNow ? Times{session_.now(), status.times.zone} : status.times);
    zone_->present(status.times.zone.name());
    now_->setVisible(!session_.followsClock());
    reset_->setVisible(workspace.ownInstant() && session_.followsClock());
    copy_->setVisible(width() >= 1200 && session_.ledger() == nullptr);
    handover_->setVisible(session_.ledger() != nullptr);
    palette_->setVisible(width() >= 1000);
    timeAndExport_->show();
}

} // namespace stillgreen::ui
