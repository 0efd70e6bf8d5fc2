#include "ui/pages/overview_page.h"

#include "app/lanes/cautions.h"
#include "ui/pages/answer_cards.h"
#include "ui/pages/inspector.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/timeline_table.h"
#include "ui/widgets/layouts.h"

#include <QLineEdit>
#include <QPushButton>

namespace stillgreen::ui {

OverviewPage::OverviewPage(Session& session, Destinations destinations)
    : session_(session), question_(new OneLine(Type::Title)), cards_(new AnswerCards),
      cautions_(new Label(Type::Small, Tone::Warning)), filter_(named("Filter lanes", new QLineEdit)),
      hint_(new OneLine(Type::Small, Tone::Muted, "Drag to replay · Ctrl+wheel to zoom")),
      model_(new LaneModel), table_(named("Lanes", new TimelineTable(session, model_))), legend_(new Legend),
      why_(new Label), inspector_(new Inspector(session, std::move(destinations))) {
    setLayout(row({{column({question_, cards_, cautions_, {buildLanesCard(), 1}}, 8, {20, 12, 20, 14}), 1},
                   rule(),
                   inspector_},
                  0));
    setFocusProxy(table_);
    table_->onCurrent = [this] { inspect(); };

    connect(&session, &Session::opened, this, [this] {
        filter_->clear();
        model_->present(session_.status());
        table_->present();
        table_->fit();
        // The first lane, which is the worst, rather than the dashboard above it.
        table_->startAfresh(session_.timeline()->fleet->dashboards.empty() ? 0 : 1);
    });
    connect(&session, &Session::changed, this, &OverviewPage::present);
    connect(&session, &Session::ticked, this, [this] {
        if (session_.moment() == Session::Moment::Now)
            present();
    });
}

QWidget* OverviewPage::buildLanesCard() {
    filter_->setPlaceholderText("Filter lanes");
    filter_->setClearButtonEnabled(true);
    filter_->setFixedWidth(170);
    auto* onlyProblems = named("Only problems", new QPushButton("Only problems"));
    onlyProblems->setCheckable(true);
    const auto applyFilter = [=, this] { model_->setFilter(filter_->text(), onlyProblems->isChecked()); };
    connect(filter_, &QLineEdit::textChanged, this, applyFilter);
    connect(onlyProblems, &QPushButton::toggled, this, applyFilter);

    whyBox_->setLayout(column({new OneLine(Type::Emphasis, Tone::Plain, "Why"), why_}, 3));
    return frame(
        "card",
        column({row({new OneLine(Type::Heading, Tone::Plain, "Lanes"), filter_, onlyProblems, spring, hint_},
                    12, {16, 10, 16, 4}),
                {table_, 1},
                column({legend_, whyBox_}, 8, {16, 8, 16, 10})},
               0, {1, 1, 1, 1}));
}

void OverviewPage::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void OverviewPage::resizeEvent(QResizeEvent* /*event*/) {
    // In a small window the lanes come first: the cards and the inspector say why as well.
    const bool narrow = width() < 1100;
    inspector_->setFixedWidth(narrow ? 250 : 310);
    cards_->setCompact(narrow);
    hint_->setVisible(!narrow);
    whyBox_->setVisible(height() > 680);
    if (session_.status())
        present();
}

void OverviewPage::present() {
    const Status& status = *session_.status();
    const Answers answers = answersFor(status, session_.lost().has_value());
    question_->present(status.assessment.fleet->question);
    cards_->present(status.assessment, answers);
    cautions_->presentLines(messagesOf(overallCautions(status)));

    std::vector<std::string> why{"• " + answers.whyNaive};
    for (const std::string& line : answers.whyUncounted)
        why.push_back("• " + line);
    why_->presentLines(why);
    legend_->setFalseGreen(
        qt(falseGreenTotal(session_.timeline()->history.falseGreen, status.assessment.asOf)));
    table_->setEmptyText(!session_.timeline()->workspace.hasLanes()
                             ? "There are only records here. The Evidence page searches them."
                         : status.assessment.lanes.empty() ? "There are no lanes at this instant."
                                                           : "No lane passes the filter.");
    model_->present(session_.status());
    table_->present();
}

void OverviewPage::inspect() {
    if (!table_->currentIndex().isValid())
        inspector_->presentNothing();
    else if (const LaneVerdict* verdict = model_->verdictAt(table_->currentIndex().row()))
        inspector_->presentLane(*verdict);
    else
        inspector_->presentDashboard();
}

} // namespace stillgreen::ui
