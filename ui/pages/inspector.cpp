#include "ui/pages/inspector.h"

#include "app/incidents/advice.h"
#include "app/lanes/answers.h"
#include "app/lanes/cautions.h"
#include "app/lanes/words.h"
#include "ui/widgets/layouts.h"

#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {

Inspector::Inspector(Session& session, Destinations destinations)
    : session_(session), pause_(named("Pause", new QPushButton("Pause…"))),
      resume_(button("Resume", [this] { session_.mark(EventKind::Resume, lane_); })) {
    chain_->onRecord = advice_->onRecord = std::move(destinations.record);
    decisions_->onRecord = std::move(destinations.decision);
    buildPauseMenu();
    setLayout(column({named(
        "Inspector",
        scrolling(column(
            {column({row({glyph_, {title_, 1}}, 10), summary_, cautions_, row({pause_, resume_, spring})}),
             column({adviceHeading_, named("What to read", advice_)}, 10),
             column({decisionsHeading_, named("Decisions on this lane", decisions_)}, 10),
             column({chainHeading_, chain_}, 10), column({textHeading_, named("Output", text_)}),
             column({runsHeading_, named("Recent runs", runs_)}, 4), spring},
            20, {18, 20, 18, 18})))}));
}

void Inspector::buildPauseMenu() {
    using Length = std::optional<Duration>;
    auto* menu = new QMenu(pause_);
    for (const auto& [text, length] : {std::pair<const char*, Length>{"For an &hour", std::chrono::hours(1)},
                                       {"For a &day", std::chrono::days(1)},
                                       {"&Until resumed", std::nullopt}})
        menu->addAction(text, this,
                        [this, chosen = length] { session_.mark(EventKind::Pause, laneToPause_, chosen); });
    // The selection may move while the menu is open.
    connect(menu, &QMenu::aboutToShow, this, [this] { laneToPause_ = lane_; });
    pause_->setMenu(menu);
}

void Inspector::presentLane(const LaneVerdict& verdict) {
    const Times& times = session_.status()->times;
    glyph_->setGlyph(glyphOf(verdict.reason));

    title_->present(verdict.lane->labelAt(times.asOf));
    summary_->present(laneSummary(verdict));
    summary_->setTone(toneOf(verdict.reason));
    cautions_->presentLines(messagesOf(cautionsFor(verdict, times)));
    present(chainFor(verdict, session_.records(), times), &verdict);
}

void Inspector::presentDashboard() {
    const Status& status = *session_.status();
    const Dashboard* dashboard = status.assessment.dashboard;
    title_->present(dashboardName(status.assessment));
    summary_->presentLines(answersFor(status).naiveDetail);
    present(dashboard != nullptr ? chainFor(*dashboard, session_.records(), status.times) : EvidenceChain(),
            nullptr);
}

void Inspector::presentDecisions(const LaneVerdict* verdict) {
    constexpr std::size_t mostNamed = 8;
    std::vector<EvidenceLink> links;
    std::size_t count = 0;
    const Premise lane{PremiseKind::Lane, verdict != nullptr ? verdict->lane->id() : ""};
    for (const auto [first, last] = session_.decisions().equal_range(lane);
         const auto& [premise, decision] : std::ranges::subrange(first, last))
        if (count++ < mostNamed)
            links.push_back({.kind = "Decision",
                             .title = decision->label,
                             .detail = decision->content,
                             .subject = Subject::decision(decision->label)});
    decisionsHeading_->present(count == 0 ? ""
                               : count > mostNamed
                                   ? fmt::format("WHAT RESTS ON IT ({} OF {})", mostNamed, count)
                                   : "WHAT RESTS ON IT");
    decisions_->setVisible(count > 0);
    decisions_->present(links);
}

void Inspector::presentAdvice(const LaneVerdict* verdict) {
    const auto show = [this](const std::vector<EvidenceLink>& links) {
        adviceHeading_->present(links.empty() ? "" : "WHAT TO READ");
        advice_->setVisible(!links.empty());
        advice_->present(links);
    };
    const auto subject = verdict != nullptr
                             ? std::tuple(session_.follower().get(), verdict->lane->id(), verdict->reason)
                             : decltype(adviceIsFor_)();
    if (std::exchange(adviceIsFor_, subject) != subject || verdict == nullptr) {
        adviceIsAsOf_ = {};
        show({});
    }
    if (verdict == nullptr)
        return;
    const std::shared_ptr<const Status> status = session_.status();
    const decltype(adviceIsAsOf_) asOf{session_.timeline().get(),
                                       std::chrono::floor<std::chrono::minutes>(status->times.asOf)};
    if (std::exchange(adviceIsAsOf_, asOf) == asOf)
        return;
    // The status keeps alive what the verdict points to.
    advising_.start(
        [status, judged = *verdict, timeline = session_.timeline(), follower = session_.follower()] {
            return linksOf(
                adviceFor({&judged, 1}, timeline->workspace, follower->indexer(), status->times).front(),
                status->times);
        },
        [this, show, subject](const std::vector<EvidenceLink>& links) {
            if (subject == adviceIsFor_)
                show(links);
        });
}

void Inspector::presentNothing() {
    title_->present("");
    summary_->present("Select a lane to see how we know its state.");
    present({}, nullptr);
}

void Inspector::present(const EvidenceChain& chain, const LaneVerdict* verdict) {
    glyph_->setVisible(verdict != nullptr);
    if (verdict == nullptr) {
        summary_->setTone(Tone::Muted);
        cautions_->present("");
    }
    // A pause takes effect now, so it is offered only while now is on show.
    const bool changeable = verdict != nullptr && session_.timeline()->workspace.ledger() != nullptr &&
                            session_.moment() == Session::Moment::Now;
    lane_ = changeable ? verdict->lane->id() : "";
    pause_->setVisible(changeable && verdict->reason != Reason::Paused);
    resume_->setVisible(changeable && verdict->reason == Reason::Paused);
    const bool hasRuns = runs_->present(verdict != nullptr ? verdict->lane : nullptr,
                                        verdict != nullptr ? session_.status()->times : Times());
    presentDecisions(verdict);
    presentAdvice(verdict);
    runsHeading_->present(hasRuns ? "RECENT RUNS" : "");

    chainHeading_->present(chain.links.empty() ? "" : "HOW WE KNOW");
    chain_->present(chain.links);
    textHeading_->present(chain.text.empty() ? "" : qt(chain.textHeading).toUpper().toStdString());
    text_->present(chain.text);
}

} // namespace stillgreen::ui
