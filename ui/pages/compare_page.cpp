#include "ui/pages/compare_page.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"

#include <QFileDialog>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {

namespace {

RowModel::Cell comparedCell(const std::optional<LaneVerdict>& verdict, const Status& side) {
    if (!verdict)
        return {side.isKnown() ? "no such lane" : "not known"};
    if (!side.isKnown())
        return {"not known", "", Glyph::Unknown};
    return {std::string(stateInWords(verdict->state())), laneDetail(*verdict, side.times),
            glyphOf(verdict->reason)};
}

/// One row for each lane, keyed by the lane's id.
std::vector<RowModel::Row> comparedRows(const Comparison& comparison) {
    const bool areBothKnown = comparison.before.isKnown() && comparison.after.isKnown();
    std::vector<RowModel::Row> rows;
    for (const Comparison::LanePair& pair : comparison.lanes) {
        const RowModel::Cell name{comparison.labelOf(pair),
                                  std::string(areBothKnown ? changeInWords(pair.change) : "")};
        rows.push_back({pair.id(),
                        {name, comparedCell(pair.before, comparison.before),
                         comparedCell(pair.after, comparison.after)}});
    }
    return rows;
}

} // namespace

QWidget* ComparePage::Side::card(const char* caption, QLayout* controls) const {
    return frame("card", column({row({new OneLine(Type::Caption, Tone::Muted, caption), {source, 1}}),
                                 controls, row({glyph, {governed, 1}}), naive},
                                8, {16, 12, 16, 12}));
}

void ComparePage::Side::present(const Status& status) const {
    const Answers answers = answersFor(status);
    source->present(shortNameOf(status.source));
    instant->present(status.times);
    glyph->setGlyph(glyphOf(answers));
    governed->present(answers.governed);
    if (!status.isKnown())
        return naive->present(answers.governedDetail);
    naive->present(fmt::format("Naive: {} · {}{}", nameOf(status.assessment.naive), answers.naiveSource,
                               prefixed(", ", answers.naiveFlag)));
}

ComparePage::ComparePage(const PageContext& context) : LivePage(context) {
    sameSource_ = button("This source", [this] {
        other_.reset();
        earlier_.reset();
        refresh();
    });
    QPushButton* otherFile = button("Other file…", [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, "Compare with"); !path.isEmpty())
            compareWith(path.toStdString());
    });
    named("Before", before_.instant)->onEntered = [this](Instant instant) {
        earlier_ = instant;
        refresh();
    };
    named("After", after_.instant)->onEntered = [this](Instant instant) { session().showInstant(instant); };
    setLayout(
        column({row({{before_.card("BEFORE", row({before_.instant, otherFile, sameSource_, spring})), 1},
                     {after_.card("AFTER", row({after_.instant, spring})), 1}},
                    14),
                column({named("Summary", summary_), records_}, 2),
                {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1}},
               10, pageMargins));
    setFirstFocus(table_);
    table_->allowSorting();
    table_->allowDragging({1, 1, 1});
    table_->shortenAsNames();
    table_->setEmptyText("There are no lanes to compare.");

    connect(&context.session, &Session::opened, this, [this] {
        earlier_.reset();
        if (!std::exchange(keepOther_, false))
            other_.reset();
    });
    connect(&context.session, &Session::compareRequested, this, [this](const std::string& path) {
        keepOther_ = true;
        compareWith(path);
    });
    connect(&context.session, &Session::ticked, this, [this] {
        if (other_ && isVisible() && otherOrigin_.revision() != otherRevision_)
            refresh();
    });
    connect(table_, &QAbstractItemView::activated, this,
            [this] { this->context().lead(Subject::lane(table_->currentKey())); });
}

void ComparePage::compareWith(const std::string& path) {
    otherOrigin_ = Origin::ofPaths({path});
    other_ = std::make_shared<Follower>(otherOrigin_, session().readOptions());
    earlier_.reset();
    refreshIfShown();
}

void ComparePage::refresh() {
    const Workspace& current = session().timeline()->workspace;
    const Instant asOf = session().status()->assessment.asOf;
    if (!earlier_ && !other_)
        earlier_ = std::max(asOf - std::chrono::days(1), std::min(asOf, session().timeline()->history.from));
    sameSource_->setVisible(other_ != nullptr);
    otherRevision_ = otherOrigin_.revision();
    if (session().lost()) {
        comparing_.cancel();
        return present(fail(*session().lost()));
    }
    comparing_.refresh(
        [other = other_, earlier = earlier_, current, asOf, now = session().now(),
         zone = session().zone()]() -> Result<Compared> {
            const Workspace before = other ? TRY(other->workspace()) : current;
            Comparison comparison =
                TRY(compare(before, {earlier, now, {}, zone}, current, {asOf, now, {}, zone}));
            comparison.before.knownFrom = before.knownFrom();
            comparison.after.knownFrom = current.knownFrom();
            std::vector<RowModel::Row> rows = comparedRows(comparison);
            return Compared{std::move(comparison), std::move(rows)};
        },
        [this](Result<Compared> compared) { present(std::move(compared)); });
}

void ComparePage::present(Result<Compared> compared) {
    for (const Side* side : {&before_, &after_}) {
        side->glyph->setVisible(compared.has_value());
        side->governed->present("");
        side->naive->present("");
    }
    summary_->setTone(compared ? Tone::Plain : Tone::Bad);
    if (!compared) {
        summary_->present("Nothing can be compared: " + describe(compared.error()));
        records_->present("");
        return model_->setRows({});
    }
    const Comparison& comparison = compared->comparison;
    if (comparison.before.isKnown() && comparison.after.isKnown())
        summary_->present(comparison.summary());
    else
        summary_->present("One side is not known, so no change can be told.");
    records_->presentLines(comparison.recordChanges());
    before_.present(comparison.before);
    after_.present(comparison.after);
    model_->setRows(std::move(compared->rows));
}

} // namespace stillgreen::ui
