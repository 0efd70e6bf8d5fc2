#include "ui/pages/alert_panel.h"

#include "app/decisions/words.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_box.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

constexpr std::size_t maxListed = 40;

std::string_view captionOf(PremiseKind kind) {
    return nameList("Premise", "Fact", "Observation", "Record", "Lane", "Decision")
        .at(static_cast<std::size_t>(kind));
}

EvidenceLink linkFor(const Cause& cause, const Times& times) {
    const Finding& finding = cause.finding();
    const std::string since = finding.changedAt ? "since " + times.brief(*finding.changedAt) : "";
    const std::string detail = joinFacts({valuesInWords(finding), finding.detail, since});
    return {captionOf(cause.premise().kind),
            fmt::format("{} {}", finding.title.empty() ? cause.premise().id : finding.title,
                        findingReasonInWords(finding.reason)),
            detail, toneOf(finding.answer()), subjectOf(cause.premise())};
}

} // namespace

AlertPanel::AlertPanel(const Lead& lead, QWidget* remedy)
    : paths_(new GraphView(Qt::Vertical, lead)), causes_(new ChainView(lead)) {
    setLayout(column({named(
        "Decision",
        scrolling(column({column({row({glyph_, {label_, 1}}, 10), content_}),
                          column({recommendation_, advice_, row({remedy, spring}, 0, {0, 6, 0, 0})}, 2),
                          named("Paths", paths_), causes_, more_, spring},
                         20, {18, 20, 18, 18})))}));
    presentNothing();
}

void AlertPanel::presentHead(const Decision& decision, Freshness state) {
    glyph_->setVisible(!decision.label.empty());
    glyph_->setGlyph(glyphOf(state));
    label_->present(decision.label);
    content_->present(decision.content);
    more_->present("");
    recommendation_->setTone(toneOf(state));
}

void AlertPanel::present(const DecisionAlert& alert, const Times& times) {
    const std::span<const Cause> causes = alert.status.causes;
    presentHead(alert.decision, alert.status.state);
    recommendation_->present(
        fmt::format("Recommended for this decision: {}", recommendationInWords(alert.recommendation())));
    advice_->present(adviceInWords(alert));
    paths_->present(graphOfCauses(causes));
    paths_->show();
    std::vector<EvidenceLink> links;
    for (const Cause& cause : causes.first(std::min(causes.size(), maxListed)))
        links.push_back(linkFor(cause, times));
    causes_->present(links);
    if (causes.size() <= maxListed)
        return;
    more_->present(fmt::format("And {} more", causes.size() - maxListed));
    more_->setLink([this, all = alert.status.causes, times] {
        showText(*this, "Every cause",
                 printableLines(fmt::to_string(fmt::join(causesInWords(all, times), "\n"))));
    });
}

void AlertPanel::presentCurrent(const Decision& decision) {
    presentHead(decision, Freshness::Current);
    if (decision.label.empty()) {
        recommendation_->present("");
        advice_->present("Select a decision to see what it rests on.");
    } else {
        recommendation_->present("Every premise holds");
        advice_->present("That does not say that they are true, or the reasoning sound.");
    }
    paths_->hide();
    std::vector<EvidenceLink> links;
    for (const Premise& premise :
         std::span(decision.premises).first(std::min(decision.premises.size(), maxListed)))
        links.push_back(
            {.kind = captionOf(premise.kind), .title = premise.id, .subject = subjectOf(premise)});
    causes_->present(links);
}

void AlertPanel::presentNothing() {
    presentCurrent({});
}

} // namespace stillgreen::ui
