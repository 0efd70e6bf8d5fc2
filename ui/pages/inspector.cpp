#include "ui/pages/inspector.h"

#include "app/present/cautions.h"
#include "app/present/job_output.h"
#include "app/present/lane_words.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "ui/widgets/layouts.h"

#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {

LaneLook lookOf(const LaneVerdict& verdict, Instant asOf) {
    if (isPausedInTrouble(verdict, asOf))
        return {Glyph::Warning, Tone::Warning,
                "Paused in trouble: it does not count, and has not been mended."};
    return {glyphOf(verdict.reason), toneOf(verdict.reason), laneSummary(verdict)};
}

void presentIncident(Label& label, const PageContext& context, const LaneVerdict* verdict) {
    if (verdict == nullptr)
        return label.present("");
    const Incident* incident = context.inbox.incidentOnShow(verdict->lane->id());
    if (incident == nullptr)
        return label.present("");
    const Times& times = context.session.status()->times;
    const std::string note = incident->remarks.empty() ? "" : shortened(incident->remarks.back().note, 200);
    label.present(fmt::format("Incident since {}, {}{}", times.brief(incident->openedAt),
                              acknowledgementInWords(*incident, times.asOf), prefixed(": ", note)));
    label.linkTo(Subject::of(*incident), context.lead);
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
    : context_(context), runs_(named("Recent runs", new RecentRuns(context.lead))),
      advice_("What to read", context.lead), decisions_("Decisions on this lane", context.lead),
      chain_("How we know", context.lead), adviceLookup_(context.session, [this](const Advice& advice) {
          advice_.present("WHAT TO READ", linksOf(advice, context_.session.status()->times));
      }) {
    setLayout(column({named(
        "Inspector",
        scrolling(column({column({row({glyph_, {named("Lane's name", title_), 1}}, 10), summary_, facts_,
                                  cautions_, named("Open incident", incident_), context.actions.makeBar()},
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
    const Times& times = context_.session.status()->times;
    const LaneLook look = lookOf(verdict, times.asOf);
    glyph_->setGlyph(look.glyph);
    title_->present(verdict.lane->labelAt(times.asOf));
    summary_->present(look.summary);
    summary_->setTone(look.tone);
    std::vector facts{laneDetail(verdict, times), factsAbout(*verdict.lane, times.asOf)};
    std::erase(facts, "");
    facts_->presentLines(facts);
    cautions_->presentLines(messagesOf(cautionsFor(verdict, times)));
    present(chainFor(verdict, context_.session.records(), times), &verdict);
}

void Inspector::presentDashboard() {
    const Session& session = context_.session;
    const Status& status = *session.status();

    title_->present(dashboardName(status.assessment));
    summary_->presentLines({session.answers().whyNaive, session.answers().recency});
    if (const Dashboard* dashboard = status.assessment.dashboard)
        return present(chainFor(*dashboard, session.records(), status.times), nullptr);
    present({}, nullptr);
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
        cautions_->present("");
    }
    presentIncident(*incident_, context_, verdict);
    presentDecisions(lane);
    adviceLookup_.lookUp(verdict);
    runsHeading_->present(runs_->present(verdict, context_.session.status()->times) ? "RECENT RUNS" : "");
    chain_.present("HOW WE KNOW", chain.links);

    // A job's last lines usually say what went wrong, and the link leads to the rest.
    constexpr std::size_t linesShown = 6;
    std::string text = chain.text;
    std::string heading = qt(chain.textHeading).toUpper().toStdString();
    if (chain.textIsOf) {
        const std::string plain = plainTextOf(trimmed(repairUtf8(
            chain.text.substr(chain.text.size() - std::min(chain.text.size(), TextBox::longest)))));
        const std::vector<std::string_view> lines = split(plain, "\n");
        text = fmt::to_string(fmt::join(std::span(lines).last(std::min(lines.size(), linesShown)), "\n"));
        heading += " · OPEN THE RUN";
    }
    textHeading_->present(text.empty() ? "" : heading);
    textHeading_->linkTo(chain.textIsOf, context_.lead);
    text_->present(text);
}

} // namespace stillgreen::ui
