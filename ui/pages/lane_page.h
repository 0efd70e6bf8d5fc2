#pragma once

#include "app/decisions/support_graph.h"
#include "app/present/run_views.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/pages/runbook_tab.h"
#include "ui/pages/runs_tab.h"
#include "ui/widgets/graph_view.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QTabWidget>

namespace stillgreen::ui {

class Plot;

/// The tabs of the lane page. Their names are those that `--tab` takes.
enum class LaneTab { Runs, Plots, Graph, Hosts, Runbook };

constexpr auto namesOf(LaneTab /*tag*/) {
    return nameList("runs", "plots", "graph", "hosts", "runbook");
}

/// Shows one lane in detail, for diagnosing it. Only the visible tab is computed.
class LanePage : public LivePage {
public:
    explicit LanePage(const PageContext& context);

    /// `subject` is a lane or a run.
    void reveal(const Subject& subject) override;
    Subject subject() const override;
    bool focusSearch() override;
    void showTab(LaneTab tab);

protected:
    void refresh() override;

private:
    LaneTab tab() const;
    QWidget* buildPlots();
    void presentHead(const Lane* lane, const LaneVerdict* verdict);
    void presentPlots(const LanePointer& lane, const LaneVerdict* verdict);
    void presentGraph(const LaneVerdict* verdict);
    void presentHosts(const LaneVerdict* verdict);

    std::string lane_;
    GlyphView* glyph_ = new GlyphView(22);
    Label* title_ = new Label(Type::Title);
    Label* summary_ = new Label;
    Label* remarks_ = new Label(Type::Small);
    Label* incident_ = new OneLine(Type::Small);
    Label* facts_ = new OneLine(Type::Small, Tone::Muted);
    QTabWidget* tabs_ = named("Lane's tabs", new QTabWidget);
    RunsTab* runs_ = new RunsTab(context());

    Duration plotted_ = openingReach;
    QBoxLayout* plotList_ = nullptr;
    std::vector<Plot*> plots_;
    Label* plotsNote_ = new OneLine(Type::Small, Tone::Muted);

    LatestJob graphing_;
    GraphView* graph_ = named("Graph", new GraphView(Qt::Horizontal, context().lead));
    Label* graphNote_ = new Label(Type::Small, Tone::Muted);

    RowModel* hosts_ = new RowModel({"Host", "State", "Last run"});
    KeyedTable* hostsTable_ = named("Hosts", new KeyedTable(hosts_));
    std::vector<Subject> hostsRuns_;
    RunbookTab* runbook_ = new RunbookTab(session(), context().lead, context().actions.edit);
};

} // namespace stillgreen::ui
