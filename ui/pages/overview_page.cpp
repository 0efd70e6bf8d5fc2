#include "ui/pages/overview_page.h"

#include "app/lanes/operations.h"
#include "app/present/cautions.h"
#include "core/base/text.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {

OverviewPage::OverviewPage(const PageContext& context) : LivePage(context) {
    setLayout(row(
        {{column({cards_, cautions_, {buildLanesCard(), 1}}, 8, pageMargins), 1}, rule(), inspector_}, 0));
    setFirstFocus(table_);
    table_->onCurrent = [this] { inspect(); };
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->addActions(context.actions.all());
    model_->incidentOf = [&inbox = context.inbox](const Lane& lane) {
        return inbox.incidentOnShow(lane.id());
    };
    connect(&context.session, &Session::opened, this, &OverviewPage::startAfresh);
    connect(&context.inbox, &Inbox::changed, this, [this] {
        table_->viewport()->update();
        inspect();
    });
}

QWidget* OverviewPage::buildLanesCard() {
    presets_ = spanPresets([this](Duration length) { table_->showLast(length); });
    filter_->setPlaceholderText("Filter: words, tag:, owner:, source:, db-*");

    connect(filter_, &QLineEdit::returnPressed, table_, qOverload<>(&QWidget::setFocus));
    return frame("card", column({row({{filter_, 1}, onlyProblems_, grouping_, presets_}, 6, {8, 6, 8, 2}),
                                 {table_, 1},
                                 column({legend_}, 0, {10, 3, 10, 3})},
                                0, {1, 1, 1, 1}));
}

void OverviewPage::startAfresh() {
    model_->present(session().timeline(), session().status());
    filter_->clear();
    onlyProblems_->setChecked(false);
    table_->present();
    table_->fit();
    // Selects the first lane, which is the worst, rather than the dashboard above it.
    table_->startAfresh(session().timeline()->fleet->dashboards.empty() ? 0 : 1);
}

void OverviewPage::arrange() {
    LaneFilter filter = LaneFilter::parse(filter_->text().toStdString());
    filter.onlyProblems = onlyProblems_->isChecked();
    model_->arrange(std::move(filter), static_cast<Grouping>(grouping_->currentIndex()));
}

Subject OverviewPage::subject() const {
    const Lane* lane = model_->laneAt(table_->currentIndex());
    return lane != nullptr ? Subject::lane(lane->id()) : Subject();
}

bool OverviewPage::focusSearch() {
    filter_->setFocus();
    filter_->selectAll();
    return true;
}

void OverviewPage::resizeEvent(QResizeEvent* /*event*/) {
    // A small window gives up other parts to leave room for the lanes.
    inspector_->setFixedWidth(width() < 1100 ? 272 : 310);
    cards_->setCompact(width() < 1000 || height() < 600);
    presets_->setVisible(width() >= 1000);
    legend_->setVisible(height() >= 500);
    refreshIfShown();
}

/// Shows all cautions on one line, so that they never push lanes off the screen.
void OverviewPage::presentCautions() {
    const std::vector<std::string> cautions = messagesOf(overallCautions(*session().status()));
    std::string line = fmt::to_string(fmt::join(cautions, " "));
    if (cautions.size() > 1)
        line = counted(cautions.size(), "caution") + ": " + line;
    cautions_->present(line);
}

void OverviewPage::refresh() {
    const Status& status = *session().status();
    cards_->present(status, session().answers());
    presentCautions();
    legend_->setFalseGreen(
        qt(falseGreenTotal(session().timeline()->history.falseGreen, status.assessment.asOf)));
    if (!session().timeline()->workspace.hasLanes())
        table_->setEmptyText("There are only records here. The Evidence page searches them.");
    else if (!status.assessment.lanes.empty())
        table_->setEmptyText("No lane passes the filter.");
    else if (session().canChange() && session().may(Request::of(DeclareLane())))
        table_->setEmptyText("There are no lanes yet. The Set up menu adds one.");
    else
        table_->setEmptyText("There are no lanes at this instant.");
    model_->present(session().timeline(), session().status());
    table_->present();
}

void OverviewPage::inspect() {
    if (!isVisible() || !session().status())
        return;
    const std::vector<int> rows = table_->selectedRows();
    const std::vector<const LaneVerdict*> lanes = model_->lanesAt(rows);
    std::vector<std::string> ids;
    std::ranges::transform(lanes, std::back_inserter(ids),
                           [](const LaneVerdict* verdict) { return verdict->lane->id(); });
    context().actions.setLanes(std::move(ids));
    if (lanes.empty() && !rows.empty())
        inspector_->presentDashboard();
    else
        inspector_->presentLanes(lanes);
}

} // namespace stillgreen::ui
