#include "ui/pages/overview_page.h"

#include "app/workspace/words/cautions.h"
#include "ui/models/lane_model.h"
#include "ui/pages/answer_cards.h"
#include "ui/pages/inspector.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>

namespace stillgreen::ui {

OverviewPage::OverviewPage(Session& session)
    : session_(session), question_(new OneLine(Type::Title)), cards_(new AnswerCards), model_(new LaneModel),
      table_(named("Lanes", new KeyedTable(model_))), why_(new Label),
      cautions_(new Label(Type::Small, Tone::Warning)), inspector_(new Inspector(session)) {
    inspector_->setFixedWidth(300);
    table_->horizontalHeader()->hide();
    table_->hideColumn(LaneModel::Timeline);
    setLayout(row({{column({question_, cards_, cautions_, {buildLanesCard(), 1}}, 10, {20, 14, 20, 14}), 1},
                   inspector_},
                  0));
    table_->onCurrent = [this] { inspect(); };
    connect(&session, &Session::statusChanged, this, &OverviewPage::present);
}

QWidget* OverviewPage::buildLanesCard() {
    auto* filter = named("Filter lanes", new QLineEdit);
    filter->setPlaceholderText("Filter lanes");
    auto* onlyProblems = named("Only problems", new QPushButton("Only problems"));
    onlyProblems->setCheckable(true);
    const auto applyFilter = [=, this] { model_->setFilter(filter->text(), onlyProblems->isChecked()); };
    connect(filter, &QLineEdit::textChanged, this, applyFilter);
    connect(onlyProblems, &QPushButton::toggled, this, applyFilter);
    return frame("card",
                 column({row({new OneLine(Type::Heading, Tone::Plain, "Lanes"), filter, onlyProblems, spring},
                             12, {16, 10, 16, 6}),
                         {table_, 1},
                         column({why_}, 0, {16, 8, 16, 12})},
                        0, {1, 1, 1, 1}));
}

void OverviewPage::present() {
    const Status& status = *session_.status();
    Answers answers = answersFor(status);
    question_->present(status.assessment.fleet->question);
    cards_->present(status.assessment, answers);
    for (std::string& line : answers.why)
        line.insert(0, "• ");
    why_->presentLines(answers.why);
    std::vector<std::string> cautions;
    for (Caution& caution : cautionsFor(status))
        if (caution.lane.empty())
            cautions.push_back(std::move(caution.message));
    cautions_->presentLines(cautions);
    model_->setStatus(session_.status());
    table_->startAfresh(1);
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
