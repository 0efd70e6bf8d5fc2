#include "ui/pages/briefing_strip.h"

#include "app/lanes/operations.h"
#include "core/base/text.h"
#include "ui/dialogs/set_up.h"
#include "ui/widgets/layouts.h"
#include "ui/window_words.h"

#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {

BriefingStrip::BriefingStrip(const PageContext& context)
    : context_(context), addLane_(button("Add a lane…", [this] { addLane(*window(), context_.session); })) {
    markSeen_->setLink(context.markAllSeen);
    addLane_->setProperty("role", "small");
    setLayout(column({row({{named("News", news_), 1}, named("Mark as seen", markSeen_)}),
                      named("Main cause", cause_), named("Its error", error_),
                      row({{named("Cautions", cautions_), 1}, addLane_})},
                     2, {2, 0, 2, 0}));
}

void BriefingStrip::setCompact(bool compact) {
    news_->setFont(fontFor(compact ? Type::Small : Type::Body));
    cause_->setFont(fontFor(compact ? Type::Small : Type::Emphasis));
}

void BriefingStrip::present() {
    const Triage& triage = context_.inbox.triageOnShow()->triage;
    const bool hasNews = !triage.ended.empty() || std::ranges::any_of(triage.causes, &CommonCause::hasNews);
    const bool hasLanes = !context_.session.status()->assessment.lanes.empty();
    news_->present(hasLanes ? newsInWords(triage) : "");
    news_->setTone(hasNews ? Tone::Plain : Tone::Muted);
    markSeen_->present(hasNews ? "Mark as seen" : "");
    presentCause(triage);
    presentCautions();
    setVisible(std::ranges::any_of(std::array{news_, cause_, cautions_}, std::not_fn(&QWidget::isHidden)));
}

void BriefingStrip::presentCause(const Triage& triage) {
    const std::string sentence = mainCauseInWords(triage);
    cause_->present(sentence);
    if (sentence.empty())
        return error_->present("");
    const CommonCause& cause = *mainCauseOf(triage);
    cause_->linkTo(Subject::lane(cause.concerns.front().lane().id()), context_.lead);
    error_->present(contains(sentence, cause.error) ? "" : cause.error);
}

/// Shows all cautions on one line, so that they never push lanes off the screen.
void BriefingStrip::presentCautions() {
    const Session& session = context_.session;
    const std::vector<Caution> cautions = overallCautions(*session.status());
    std::string line = fmt::to_string(fmt::join(findingsOf(cautions), " "));
    if (cautions.size() > 1)
        line = counted(cautions.size(), "caution") + ": " + line;
    cautions_->present(line);
    const bool wantsLane = std::ranges::any_of(
        cautions, [](const Caution& each) { return isOneOf(each.code, "no_lanes retired_but_reporting"); });
    addLane_->setVisible(wantsLane && session.canChange() && session.may(Request::of(DeclareLane())));
}

} // namespace stillgreen::ui
