#include "ui/pages/compare_page.h"

#include "app/lanes/answers.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"

#include <QFileDialog>
#include <QPushButton>

namespace stillgreen::ui {

QWidget* ComparePage::Side::card(const char* caption, QLayout* controls) const {
    return frame("card", column({row({new OneLine(Type::Caption, Tone::Muted, caption), {source, 1}}),
                                 controls, row({glyph, {governed, 1}}), naive},
                                8, {16, 12, 16, 12}));
}

void ComparePage::Side::present(const Status& status, bool evidenceLost) const {
    const Answers answers = answersFor(status, evidenceLost);
    source->present(shortNameOf(status.source));
    instant->present(status.times);
    glyph->setGlyph(glyphOf(answers.standing));
    governed->present(answers.governed);
    naive->present("Naive: " + std::string(nameOf(status.assessment.naive)) + " · " + answers.naiveSource);
}

ComparePage::ComparePage(Session& session)
    : session_(session), sameSource_(button("This source",
                                            [this] {
                                                other_.reset();
                                                earlier_.reset();
                                                refresh();
                                            })),
      table_(named("Comparison", new KeyedTable(model_))) {
    QPushButton* otherFile = button("Other file…", [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, "Compare with"); !path.isEmpty())
            compareWith(path.toStdString());
    });
    named("Before", before_.instant)->onEntered = [this](Instant instant) {
        earlier_ = instant;
        refresh();
    };
    named("After", after_.instant)->onEntered = [this](Instant instant) { session_.showInstant(instant); };
    setLayout(
        column({new OneLine(Type::Title, Tone::Plain, "Compare"),
                row({{before_.card("BEFORE", row({before_.instant, otherFile, sameSource_, spring})), 1},
                     {after_.card("AFTER", row({after_.instant, spring})), 1}},
                    14),
                column({named("Summary", summary_), records_}, 2),
                {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1}},
               10, {20, 12, 20, 14}));
    setFocusProxy(table_);
    table_->setEmptyText("There are no lanes to compare.");

    connect(&session, &Session::opened, this, [this] {
        earlier_.reset();
        if (!std::exchange(keepOther_, false))
            other_.reset();
    });
    connect(&session, &Session::compareRequested, this, [this](const std::string& path) {
        keepOther_ = true;
        compareWith(path);
    });
    connect(&session, &Session::changed, this, &ComparePage::refresh);
}

void ComparePage::compareWith(const std::string& path) {
    opening_.start([path, options = session_.readOptions()] { return Origin::ofPaths({path}).open(options); },
                   [this](Result<Workspace> workspace) {
                       if (!workspace) {
                           Q_EMIT session_.failed("That could not be opened for comparison.",
                                                  workspace.error());
                           return;
                       }
                       other_ = std::move(*workspace);
                       earlier_.reset();
                       refresh();
                   });
}

void ComparePage::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void ComparePage::refresh() {
    if (!isVisible() || !session_.timeline())
        return;
    const Workspace& current = session_.timeline()->workspace;
    const Instant asOf = session_.status()->assessment.asOf;
    if (!earlier_ && !other_)
        earlier_ = std::max(asOf - std::chrono::days(1), std::min(asOf, session_.timeline()->history.from));
    sameSource_->setVisible(other_.has_value());
    comparing_.start(
        [before = other_.value_or(current), earlier = earlier_, current, asOf, now = clockNow(),
         zone = session_.zone()] {
            return compare(before, {earlier, now, {}, zone}, current, {asOf, now, {}, zone});
        },
        [this](Result<Comparison> comparison) { present(std::move(comparison)); });
}

void ComparePage::present(Result<Comparison> comparison) {
    summary_->present(comparison ? comparison->summary() : describe(comparison.error()));
    summary_->setTone(comparison ? Tone::Plain : Tone::Bad);
    records_->presentLines(comparison ? comparison->recordChanges() : std::vector<std::string>());
    for (const auto& [side, status] :
         {std::pair{&before_, &Comparison::before}, {&after_, &Comparison::after}}) {
        side->glyph->setVisible(comparison.has_value());
        side->governed->present("");
        side->naive->present("");
        if (comparison)
            side->present((*comparison).*status, session_.lost() && (side == &after_ || !other_));
    }
    model_->setComparison(comparison ? std::move(*comparison) : Comparison());
}

} // namespace stillgreen::ui
