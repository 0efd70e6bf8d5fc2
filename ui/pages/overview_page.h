#pragma once

#include "ui/models/lane_model.h"
#include "ui/pages/answer_cards.h"
#include "ui/pages/inspector.h"
#include "ui/pages/live_page.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/timeline_table.h"
#include "ui/widgets/layouts.h"

namespace stillgreen::ui {

/// The main page: the overall answer beside the dashboard's, every lane on a timeline, and the evidence for
/// the selected lane.
class OverviewPage : public LivePage {
public:
    explicit OverviewPage(const PageContext& context);

    TimelineTable& timeline() { return *table_; }
    Subject subject() const override;
    bool focusSearch() override;

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* buildLanesCard();
    void startAfresh();
    void arrange();
    void presentCautions();
    void inspect();

    AnswerCards* cards_ = new AnswerCards;
    Label* cautions_ = named("Cautions", new OneLine(Type::Small, Tone::Warning));
    QLineEdit* filter_ = searchField("Filter lanes", [this] { arrange(); });
    QPushButton* onlyProblems_ = toggle("Only problems", [this] { arrange(); });
    QComboBox* grouping_ = choice("Group by", {"No groups", "By tag", "By owner", "By source", "By cause"},
                                  [this] { arrange(); });
    QWidget* presets_ = nullptr;
    LaneModel* model_ = new LaneModel;
    TimelineTable* table_ = named("Lanes", new TimelineTable(session(), model_, context().lead));
    Legend* legend_ = new Legend;
    Inspector* inspector_ = new Inspector(context());
};

} // namespace stillgreen::ui
