#include "ui/pages/lane_page.h"

#include "app/lanes/runs.h"
#include "app/present/job_output.h"
#include "app/present/lane_words.h"
#include "core/base/text.h"
#include "ui/lane_look.h"
#include "ui/pages/inspector.h"
#include "ui/widgets/plot.h"

#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {

namespace {

std::string lastWordsOf(const Run& run) {
    const std::string_view output = trimmed(run.output);
    return output.empty() ? runRemarks(run) : plainTextOf(output.substr(output.rfind('\n') + 1));
}

RowModel::Cell lastRunCell(const Lane& lane, const Run* last, const Times& times) {
    if (last == nullptr)
        return {"none", "", {}, Tone::Muted};
    const std::string result = resultOf(lane, *last, times.asOf).text;
    return {result + " at " + times.brief(*last->endedAt),
            lastWordsOf(*last),
            {},
            Tone::Marked,
            last->endedAt->time_since_epoch().count()};
}

std::string noteOnGraph(const Result<SupportGraph>& graph, bool isNarrow) {
    if (!graph)
        return describe(graph.error());
    if (isNarrow)
        return "Your token shows only its own lanes here, and no decisions.";
    if (graph->nodes.size() == 1)
        return "It needs no lane, and nothing rests on it.";
    std::string note = "Arrows point to what depends on each box. Red ones carry trouble.";
    if (graph->omitted > 0)
        note += fmt::format(" {} more are left out.", graph->omitted);
    return note;
}

} // namespace

LanePage::LanePage(const PageContext& context) : LivePage(context) {
    QScrollArea* graph =
        scrolling(column({named("About the graph", graphNote_), {graph_, 1}}, 8, {14, 10, 14, 10}));
    graph->setHorizontalScrollBarPolicy(Qt::ScrollBarAsNeeded);
    tabs_->addTab(runs_, "Runs");
    tabs_->addTab(buildPlots(), "Plots");
    tabs_->addTab(graph, "Graph");
    tabs_->addTab(hostsTable_, "Hosts");
    tabs_->addTab(runbook_, "Runbook");
    setLayout(column(
        {column({row({glyph_, {named("Lane", title_), 1}, context.actions.makeBar(Qt::Horizontal)}, 10),
                 named("Lane's state", summary_), named("Lane's remarks", remarks_),
                 named("Lane's incident", incident_), facts_},
                2),
         {tabs_, 1}},
        6, pageMargins));
    setFirstFocus(tabs_);
    hostsTable_->allowSorting();
    hostsTable_->allowDragging({1, 1, 2});
    hostsTable_->shortenAsNames();
    hostsTable_->setEmptyText("No run of this lane names a host.");
    connect(tabs_, &QTabWidget::currentChanged, this, &LanePage::refreshIfShown);
    connect(hostsTable_, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
        this->context().lead(hostsRuns_.at(hosts_->givenIndexOf(index.row())));
    });
    connect(&context.session, &Session::opened, this, [this] {
        lane_.clear();
        runs_->reveal({});
    });
    connect(&context.inbox, &Inbox::changed, this, &LanePage::refreshIfShown);
}

QWidget* LanePage::buildPlots() {
    QWidget* presets = spanPresets([this](Duration length) {
        plotted_ = length;
        refresh();
    });
    plotList_ = column({row({{plotsNote_, 1}, presets}), spring}, 6, {12, 8, 12, 8});
    return scrolling(plotList_);
}

LaneTab LanePage::tab() const {
    return static_cast<LaneTab>(tabs_->currentIndex());
}

void LanePage::showTab(LaneTab tab) {
    tabs_->setCurrentIndex(static_cast<int>(tab));
}

void LanePage::reveal(const Subject& subject) {
    const bool isRun = subject.kind == Subject::Kind::Run;
    if (std::exchange(lane_, subject.id) != subject.id || isRun) {
        graphing_.cancel();
        graph_->present({});
    }
    runs_->reveal(isRun ? subject : Subject());
    if (isRun) {
        if (const Lane* lane = session().timeline()->fleet->lane(lane_);
            lane != nullptr && runCalled(*lane, subject) == nullptr)
            session().reachBackTo(subject.at);
        showTab(LaneTab::Runs);
    }
    refreshIfShown();
}

Subject LanePage::subject() const {
    return tab() == LaneTab::Runs && runs_->subject() ? runs_->subject() : Subject::lane(lane_);
}

bool LanePage::focusSearch() {
    showTab(LaneTab::Runs);
    runs_->focusSearch();
    return true;
}

void LanePage::refresh() {
    const Status& status = *session().status();
    if (lane_.empty() && !status.assessment.lanes.empty())
        lane_ = status.troubleFirst().front()->lane->id();
    const std::shared_ptr<const Fleet>& fleet = session().timeline()->fleet;
    const Lane* found = fleet->lane(lane_);
    const LanePointer lane(fleet, found);
    const LaneVerdict* verdict =
        lane && status.isKnown() && !session().lost() ? status.assessment.lane(lane->id()) : nullptr;
    context().actions.setLanes({lane ? lane->id() : lane_});
    presentHead(found, verdict);
    switch (tab()) {
    case LaneTab::Runs: return runs_->present(lane, verdict);
    case LaneTab::Plots: return presentPlots(lane, verdict);
    case LaneTab::Graph: return presentGraph(verdict);
    case LaneTab::Hosts: return presentHosts(verdict);
    default: return runbook_->present(verdict);
    }
}

void LanePage::presentHead(const Lane* lane, const LaneVerdict* verdict) {
    const Times& times = session().status()->times;
    if (lane != nullptr) {
        const LaneSettings& settings = lane->settingsAt(times.asOf);
        title_->present(lane->labelAt(times.asOf));
        facts_->present(joinFacts(
            {factsAbout(*lane, times.asOf), scheduleInWords(settings.schedule), settings.description}));
    } else {
        title_->present(lane_.empty() ? "No lane" : lane_);
        facts_->present("");
    }
    presentIncident(*incident_, context(), verdict);
    presentRemarks(*remarks_, context(), verdict);
    if (verdict == nullptr) {
        glyph_->setGlyph(Glyph::Unknown);
        if (session().lost() || !session().status()->isKnown())
            summary_->present(session().answers().governedDetail);
        else
            summary_->present("There is no such lane at this instant.");
        return summary_->setTone(Tone::Warning);
    }
    const Triaged& triaged = *context().inbox.triageOnShow();
    const Piece summary = summaryOfLane(*verdict, times.asOf, triaged);
    glyph_->setGlyph(glyphOfLane(*verdict, times.asOf, triaged));
    summary_->present(summary.text + " (" + laneDetail(*verdict, times) + ')');
    summary_->setTone(summary.tone);
}

void LanePage::presentPlots(const LanePointer& lane, const LaneVerdict* verdict) {
    constexpr std::size_t most = 12;
    const Times& times = session().status()->times;
    const Span span{times.asOf - plotted_, times.asOf + plotted_ / 40};
    session().reachBackTo(span.from);
    std::vector<Series> all = lane ? seriesOf(*lane, span.from, times.asOf) : std::vector<Series>();
    Piece note{"Runs of the last " + lengthInWords(plotted_), Tone::Muted};
    if (verdict != nullptr && verdict->state() == LaneState::Missing)
        note = {"Only finished runs are plotted, so this is not: " + laneDetail(*verdict, times),
                toneOf(verdict->reason)};
    else if (all.empty())
        note.text = "No run has a duration or a metric in the last " + lengthInWords(plotted_);
    else if (all.size() > most)
        note.text += fmt::format(": the first {} of {} measures", most, all.size());
    plotsNote_->present(note.text);
    plotsNote_->setTone(note.tone);
    all.resize(std::min(all.size(), most));
    while (plots_.size() < all.size())
        plotList_->insertWidget(plotList_->count() - 1, plots_.emplace_back(new Plot(context().lead)), 100);
    for (std::size_t index = 0; index < plots_.size(); ++index) {
        if (index < all.size())
            plots_[index]->present(std::move(all[index]), lane, span, times);
        plots_[index]->setVisible(index < all.size());
    }
}

void LanePage::presentGraph(const LaneVerdict* verdict) {
    const auto present = [this](Result<SupportGraph> graph) {
        graphNote_->present(noteOnGraph(graph, session().isNarrow()));
        graph_->present(std::move(graph).value_or(SupportGraph()), true);
    };
    if (verdict == nullptr) {
        graphing_.cancel();
        return present(fail(ProblemCode::NotFound, "There is no graph at this instant."));
    }
    // A narrow token sees no decisions, so its graph has only lanes.
    const Workspace workspace = session().isNarrow() ? Workspace() : session().timeline()->workspace;
    // The status keeps alive what the verdict points to.
    graphing_.refresh(
        [verdict, status = session().status(), workspace,
         options = session().checkOptionsAt(*session().status())]() -> Result<SupportGraph> {
            const Staleness staleness = TRY(stalenessOf(workspace, options));
            const AuditTrail audit = TRY(auditOf(workspace));
            return graphAround(*verdict, *status, staleness, guardedActionsIn(audit));
        },
        present);
}

void LanePage::presentHosts(const LaneVerdict* verdict) {
    const Times& times = session().status()->times;
    std::vector<RowModel::Row> rows;
    hostsRuns_.clear();
    if (verdict == nullptr)
        return hosts_->setRows({});
    for (const auto& [host, reason, last] : hostsOf(*verdict, times.asOf)) {
        RowModel::Cell name{host.empty() ? "an unnamed host" : host, "", Glyph::Clock};
        RowModel::Cell state{"has no part in the verdict", "", {}, Tone::Muted};
        if (reason) {
            name.glyph = glyphOf(*reason);
            state = {
                std::string(reasonInWords(*reason, *verdict->lane, times.asOf)), "", {}, toneOf(*reason)};
        }
        rows.push_back({host, {name, state, lastRunCell(*verdict->lane, last, times)}});
        hostsRuns_.push_back(last != nullptr ? Subject::of(*last) : Subject());
    }
    hosts_->setRows(std::move(rows));
}

} // namespace stillgreen::ui
