#include "ui/pages/inspector.h"

#include "app/present/cautions.h"
#include "app/present/error_line.h"
#include "app/present/job_output.h"
#include "app/present/lane_words.h"
#include "app/present/run_views.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "ui/dialogs/set_up.h"
#include "ui/lane_look.h"
#include "ui/widgets/layouts.h"
#include "ui/window_words.h"

#include <QPushButton>
#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {

namespace {

/// A few lines of a job's output: those around its error, or else its last.
std::string linesAround(std::string_view output, std::optional<std::size_t> errorLine) {
    constexpr std::size_t linesShown = 6;
    constexpr std::size_t linesAfterError = 2;
    const std::vector<std::string_view> lines =
        split(output.substr(0, output.find_last_not_of(" \t\r\n") + 1), "\n");
    const std::size_t end = std::min(lines.size(), errorLine.value_or(lines.size()) + 1 + linesAfterError);
    const std::size_t count = std::min(end, linesShown);
    const std::string text = fmt::to_string(fmt::join(std::span(lines).subspan(end - count, count), "\n"));
    return plainTextOf(
        trimmed(repairUtf8(text.substr(text.size() - std::min(text.size(), TextBox::longest)))));
}

} // namespace

void presentIncident(Label& label, const PageContext& context, const LaneVerdict* verdict) {
    if (verdict == nullptr)
        return label.present("");
    const Incident* incident = context.inbox.incidentOnShow(verdict->lane->id());
    if (incident == nullptr)
        return label.present("");
    const Times& times = context.session.status()->times;
    const std::string note = incident->remarks.empty() ? "" : shortened(incident->remarks.back().note, 200);
    label.present(fmt::format("Incident opened {}, {}{}", times.brief(incident->openedAt),
                              acknowledgementInWords(*incident, times.asOf), prefixed(": ", note)));
    label.linkTo(Subject::of(*incident), context.lead);
}

void presentRemarks(Label& label, const PageContext& context, const LaneVerdict* verdict) {
    if (verdict == nullptr)
        return label.present("");
    const Triaged& triaged = *context.inbox.triageOnShow();
    const Times& times = context.session.status()->times;
    const Concern* concern = triaged.concernOf(*verdict);
    const bool hasUpstream = concern != nullptr && concern->upstream != nullptr;
    // The incident's own line says who has it.
    const bool isOnlyAcknowledged =
        concern != nullptr && concern->stage == Concern::Stage::Acknowledged && !hasUpstream;
    label.present(isOnlyAcknowledged ? "" : remarksOnLane(*verdict, times, triaged));
    label.linkTo(hasUpstream ? Subject::lane(concern->upstream->lane->id()) : Subject(), context.lead);
}

std::string factsAbout(const Lane& lane, Instant asOf) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    const std::string id = lane.labelAt(asOf) != lane.id() ? lane.id() : "";
    return joinFacts({id, prefixed("owner ", settings.owner), prefixed("tagged ", listed(settings.tags))});
}

Inspector::Section::Section(const char* name, const Lead& lead) : chain(named(name, new ChainView(lead))) {
    box->setLayout(column({heading, chain}, 8));
    box->hide();
}

void Inspector::Section::present(std::string_view title, std::span<const EvidenceLink> links) const {
    heading->present(title);
    chain->present(links);
    box->setVisible(!links.empty());
}

Inspector::Inspector(const PageContext& context)
    : context_(context), edit_(button("Edit the lane…", context.actions.edit)),
      mendCrontab_(button("Mend the crontab…", [this] { adoptJobs(*window(), context_.session, {}); })),
      runs_(named("Recent runs", new RecentRuns(context.lead))), advice_("What to read", context.lead),
      decisions_("Decisions on this lane", context.lead), chain_("How we know", context.lead),
      adviceLookup_(context.session, [this](const Advice& advice) {
          advice_.present("WHAT TO READ", linksOf(advice, context_.session.status()->times));
      }) {
    for (QPushButton* each : {edit_, mendCrontab_})
        each->setProperty("role", "small");
    setLayout(column({named(
        "Inspector",
        scrolling(column({column({row({glyph_, {named("Lane's name", title_), 1}}, 10), summary_,
                                  named("Lane's remarks", remarks_), facts_, cautions_,
                                  row({edit_, mendCrontab_, spring}, 6), named("Open incident", incident_),
                                  context.actions.makeBar(Qt::Vertical)},
                                 6),
                          column({named("Whole output", textHeading_), named("Output", text_)}, 6),
                          column({runsHeading_, runs_}, 6), advice_.box, chain_.box, decisions_.box, spring},
                         16, {14, 14, 14, 14})))}));
}

void Inspector::presentLanes(std::span<const LaneVerdict* const> lanes) {
    const Status& status = *context_.session.status();
    if (lanes.size() == 1 && status.isKnown())
        return presentLane(*lanes.front());
    std::map<Reason, std::size_t> counts;
    for (const LaneVerdict* verdict : lanes)
        ++counts[verdict->reason];
    std::vector<std::string> lines;
    for (const auto& [reason, count] : counts)
        lines.push_back(fmt::format("{} {}", count, reasonInWords(reason)));
    title_->present(lanes.size() > 1 ? counted(lanes.size(), "lane") : "");
    if (!status.isKnown())
        lines = {context_.session.answers().governedDetail};
    else if (lanes.empty())
        lines = {"Select a lane to see how we know its state."};
    summary_->presentLines(lines);
    present({}, nullptr);
}

void Inspector::presentLane(const LaneVerdict& verdict) {
    const Session& session = context_.session;
    const Times& times = session.status()->times;
    const Triaged& triaged = *context_.inbox.triageOnShow();
    const Piece summary = summaryOfLane(verdict, times.asOf, triaged);
    glyph_->setGlyph(glyphOfLane(verdict, times.asOf, triaged));
    title_->present(verdict.lane->labelAt(times.asOf));
    summary_->present(summary.text);
    summary_->setTone(summary.tone);
    presentRemarks(*remarks_, context_, &verdict);
    const FailingSince since = failingSince(verdict, *session.timeline(), *session.status(), triaged);
    std::vector facts{prefixed("failing since ", since.inWords(times)), laneDetail(verdict, times),
                      factsAbout(*verdict.lane, times.asOf)};
    std::erase(facts, "");
    facts_->presentLines(facts);
    presentCautions(cautionsFor(verdict, times));
    present(chainFor(verdict, session.records(), times), &verdict);
}

/// Shows the cautions, and a button for what they advise. A hung run has its own, among the lane's actions.
void Inspector::presentCautions(const std::vector<Caution>& cautions) {
    const auto hasAny = [&](std::string_view codes) {
        return std::ranges::any_of(cautions, [&](const Caution& each) { return isOneOf(each.code, codes); });
    };
    cautions_->presentLines(findingsOf(cautions));
    edit_->setVisible(edit_->isEnabled() &&
                      hasAny("hosts_disagree zone_offset unknown_schedule no_schedule"));
    mendCrontab_->setVisible(hasAny("hidden_status") && context_.session.canChange() &&
                             context_.session.showsOwnLedger());
}

void Inspector::presentDashboard(const DashboardHistory& dashboard) {
    const Session& session = context_.session;
    const Status& status = *session.status();
    const DashboardLook look = lookOf(dashboard, status);
    title_->present(dashboard.name);
    std::vector lines{"It " + look.detail + '.', "False green: " +
                                                     falseGreenTotal(dashboard.falseGreen, status.times.asOf,
                                                                     status.assessment.fleet->horizon) +
                                                     '.'};
    if (look.observation != nullptr && look.observation == status.assessment.dashboard)
        lines.insert(lines.end(), {"It gives the naive answer.", session.answers().whyNaive});
    summary_->presentLines(lines);
    present(look.observation != nullptr ? chainFor(*look.observation, session.records(), status.times)
                                        : EvidenceChain(),
            nullptr);
}

void Inspector::presentDecisions(const std::string& laneId) {
    constexpr std::size_t mostNamed = 8;
    std::vector<EvidenceLink> links;
    std::size_t count = 0;
    const Premise lane{PremiseKind::Lane, laneId};
    for (const auto [first, last] = context_.session.decisions().equal_range(lane);
         const auto& [premise, decision] : std::ranges::subrange(first, last))
        if (count++ < mostNamed)
            links.push_back({.kind = "Decision",
                             .title = decision->label,
                             .detail = decision->content,
                             .subject = Subject::decision(decision->label)});
    std::string heading = "WHAT RESTS ON IT";
    if (count > mostNamed)
        heading += fmt::format(" ({} OF {})", mostNamed, count);
    decisions_.present(heading, links);
}

void Inspector::present(const EvidenceChain& chain, const LaneVerdict* verdict) {
    const std::string lane = verdict != nullptr ? verdict->lane->id() : "";
    glyph_->setVisible(verdict != nullptr);
    title_->linkTo(Subject::lane(lane), context_.lead);
    if (verdict == nullptr) {
        summary_->setTone(Tone::Muted);
        facts_->present("");
        remarks_->present("");
        presentCautions({});
    }
    presentIncident(*incident_, context_, verdict);
    presentDecisions(lane);
    adviceLookup_.lookUp(verdict);
    runsHeading_->present(runs_->present(verdict, context_.session.status()->times) ? "RECENT RUNS" : "");
    chain_.present("HOW WE KNOW", chain.links);
    presentText(chain, verdict);
}

void Inspector::presentText(const EvidenceChain& chain, const LaneVerdict* verdict) {
    std::string text = chain.text;
    std::string heading = qt(chain.textHeading).toUpper().toStdString();
    if (chain.textIsOf) {
        const Lane& lane = *verdict->lane;
        const Instant asOf = context_.session.status()->times.asOf;
        const Run* run = runCalled(lane, chain.textIsOf);
        const bool isBad = run != nullptr && resultOf(lane, *run, asOf).tone != Tone::Good;
        text = linesAround(chain.text, isBad ? errorLineOf(*run, lane.settingsAt(asOf)) : std::nullopt);
        heading += " · OPEN THE RUN";
    }
    textHeading_->present(text.empty() ? "" : heading);
    textHeading_->linkTo(chain.textIsOf, context_.lead);
    text_->present(text);
}

} // namespace stillgreen::ui
