#include "ui/pages/overview_page.h"

#include "app/lanes/operations.h"

#include <QComboBox>
#include <QEvent>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>

namespace stillgreen::ui {

OverviewPage::OverviewPage(const PageContext& context) : LivePage(context) {
    lanesCard_ = buildLanesCard();
    lanesCard_->installEventFilter(this);
    why_->onToggled = [this] { shareHeight(); };
    setLayout(
        row({{column({cards_, briefing_, {lanesCard_, 1}}, 8, pageMargins), 1}, rule(), inspector_}, 0));
    setFirstFocus(table_);
    table_->onCurrent = [this] { inspect(); };
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->addActions(context.actions.all());
    connect(&context.session, &Session::opened, this, &OverviewPage::startAfresh);
    connect(&context.inbox, &Inbox::changed, this, [this] {
        if (!isVisible())
            return;
        briefing_->present();
        presentLanes();
        if (std::exchange(selectedAtFirst_, std::nullopt) == table_->currentKey() &&
            table_->selectedRows().size() == 1)
            selectWorstLane();
    });
}

QWidget* OverviewPage::buildLanesCard() {
    presets_ = spanPresets([this](Duration length) { table_->showLast(length); });
    filter_->setPlaceholderText("Filter: words, tag:, owner:, host:, source:, db-*");

    connect(filter_, &QLineEdit::returnPressed, table_, qOverload<>(&QWidget::setFocus));
    return frame("card", column({row({{filter_, 1}, onlyProblems_, grouping_, presets_}, 6, {8, 6, 8, 2}),
                                 {table_, 1},
                                 column({legend_}, 0, {10, 3, 10, 3}),
                                 why_},
                                0, {1, 1, 1, 1}));
}

void OverviewPage::startAfresh() {
    presentLanes();
    filter_->clear();
    onlyProblems_->setChecked(false);
    table_->fit();
    selectWorstLane();
    selectedAtFirst_ = table_->currentKey();
}

/// The worst lane is the first, beneath the dashboards.
void OverviewPage::selectWorstLane() {
    table_->startAfresh(static_cast<int>(session().timeline()->history.dashboards.size()));
}

void OverviewPage::presentLanes() {
    model_->present(session().timeline(), session().status(), context().inbox.triageOnShow());
    table_->present();
}

bool OverviewPage::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize && session().timeline())
        shareHeight();
    return LivePage::eventFilter(watched, event);
}

/// Shares the card between the lanes and the Why list, which is folded only if the lanes need its room.
void OverviewPage::shareHeight() {
    constexpr int fewRows = 11;
    const Timeline& timeline = *session().timeline();
    const int headings = grouping_->currentIndex() == 0 ? 0 : 2;
    const int rows = std::max(
        model_->rowCount(),
        static_cast<int>(timeline.history.dashboards.size() + timeline.fleet->lanes.size()) + headings);
    const int header = table_->horizontalHeader()->sizeHint().height();
    const int room = lanesCard_->height() - filter_->sizeHint().height() - header -
                     (legend_->isHidden() ? 18 : legend_->height() + 18);
    const bool isRoomy = rows <= fewRows && table_->heightOfRows(rows, true) + why_->heightWith(7) <= room;
    const int needed = table_->heightOfRows(std::max(rows, 3), isRoomy);
    const bool hasRoom = needed + why_->heightWith(2) <= room;
    table_->setRoomy(isRoomy);
    why_->setRoomLeft(hasRoom);
    const int height = hasRoom ? needed : room - std::min(why_->heightWith(8), room / 2);
    table_->setMaximumHeight(why_->isOpen() ? header + height : QWIDGETSIZE_MAX);
}

void OverviewPage::arrange() {
    LaneFilter filter = LaneFilter::parse(filter_->text().toStdString());
    filter.onlyProblems = onlyProblems_->isChecked();
    model_->arrange(std::move(filter), static_cast<Grouping>(grouping_->currentIndex()));
    if (session().timeline())
        shareHeight();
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
    const bool isCompact = width() < 1000 || height() < 600;
    cards_->setCompact(isCompact);
    briefing_->setCompact(isCompact);
    presets_->setVisible(width() >= 1000);
    legend_->setVisible(height() >= 500);
    refreshIfShown();
}

void OverviewPage::refresh() {
    const Status& status = *session().status();
    cards_->present(status, session().answers());
    briefing_->present();
    why_->present(session().answers());
    const History& history = session().timeline()->history;
    legend_->setFalseGreen(qt(falseGreenTotal(history.falseGreen, status.assessment.asOf, history.horizon)));
    if (!session().timeline()->workspace.hasLanes())
        table_->setEmptyText("There are only records here. The Evidence page searches them.");
    else if (!status.assessment.lanes.empty())
        table_->setEmptyText("No lane passes the filter.");
    else if (session().canChange() && session().may(Request::of(DeclareLane())))
        table_->setEmptyText("There are no lanes yet.");
    else
        table_->setEmptyText("There are no lanes at this instant.");
    presentLanes();
    shareHeight();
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
        inspector_->presentDashboard(*model_->rowAt(rows.front()).dashboard);
    else
        inspector_->presentLanes(lanes);
}

} // namespace stillgreen::ui
