#pragma once

#include "ui/models/lane_model.h"
#include "ui/pages/answer_cards.h"
#include "ui/pages/briefing_strip.h"
#include "ui/pages/inspector.h"
#include "ui/pages/live_page.h"
#include "ui/pages/why_panel.h"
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
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* buildLanesCard();
    void startAfresh();
    void arrange();
    void presentLanes();
    void selectWorstLane();
    void shareHeight();
    void inspect();

    AnswerCards* cards_ = new AnswerCards;
    BriefingStrip* briefing_ = new BriefingStrip(context());
    QWidget* lanesCard_ = nullptr;
    QLineEdit* filter_ = searchField("Filter lanes", [this] { arrange(); });
    QPushButton* onlyProblems_ = toggle("Only problems", [this] { arrange(); });
    QComboBox* grouping_ = choice("Group by", {"No groups", "By tag", "By owner", "By source", "By cause"},
                                  [this] { arrange(); });
    QWidget* presets_ = nullptr;
    LaneModel* model_ = new LaneModel;
    TimelineTable* table_ = named("Lanes", new TimelineTable(session(), model_, context().lead));
    Legend* legend_ = new Legend;
    WhyPanel* why_ = new WhyPanel;
    Inspector* inspector_ = new Inspector(context());
    /// The lane that was selected on opening, until the first triage has put the lanes in their order.
    std::optional<std::string> selectedAtFirst_;
};

} // namespace stillgreen::ui
