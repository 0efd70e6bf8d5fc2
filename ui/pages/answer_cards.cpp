#include "ui/pages/answer_cards.h"

#include "core/base/text.h"
#include "ui/widgets/layouts.h"

#include <fmt/format.h>

namespace stillgreen::ui {

AnswerCards::AnswerCards() {
    constexpr QMargins padding(14, 7, 14, 7);
    naive_->setObjectName("Naive answer");
    governed_->setObjectName("Governed answer");
    naiveSource_->setObjectName("Whose word");
    tally_->setObjectName("Tally");
    naiveCard_ =
        named("Naive card", frame("card", column({naiveSource_, row({naive_, naiveFlag_, spring}, 12),
                                                  naiveDetail_, superseded_, spring},
                                                 1, padding)));
    governedCard_ = named(
        "Governed card",
        frame("card", column({governedCaption_, row({glyph_, {governed_, 1}}, 8), tally_, holds_, spring}, 1,
                             padding)));
    for (QFrame* card : {naiveCard_, governedCard_}) {
        card->setFocusPolicy(Qt::TabFocus);
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    setLayout(row({{naiveCard_, 4}, {governedCard_, 7}}, 10));
}

void AnswerCards::present(const Status& status, const Answers& answers) {
    constexpr std::size_t longestCaption = 120;
    std::string naive = "Not known";
    if (status.isKnown())
        naive = status.assessment.naive == Verdict::Healthy ? "Healthy" : "Attention";
    const std::string naiveDetail = fmt::to_string(fmt::join(answers.naiveDetail, " "));
    std::string whoseWord = status.isKnown() ? "last results" : answers.naiveSource;
    if (status.isKnown() && status.assessment.dashboard != nullptr)
        whoseWord = shortened(status.assessment.dashboard->name, longestCaption);
    naiveSource_->present(compact_ ? "NAIVE · " + whoseWord : "NAIVE ANSWER · " + whoseWord);
    naive_->present(naive);
    naiveFlag_->present(compact_ ? "" : answers.naiveFlag);
    const bool showsDetail = !compact_ && !answers.naiveDetail.empty();
    naiveDetail_->present(showsDetail ? answers.naiveDetail.front() : answers.naiveFlag);
    superseded_->present(showsDetail ? answers.naiveDetail.back() : "");
    naiveCard_->setToolTip(toolTipOf(shown(naiveDetail + ' ' + answers.recency)));
    naiveCard_->setAccessibleName(shown("Naive answer: " + naive));
    naiveCard_->setAccessibleDescription(shown(naiveDetail + ' ' + answers.recency));

    setLook(*governedCard_, "tone", static_cast<int>(shownTone(answers.tone())));
    governedCaption_->present((compact_ ? "GOVERNED · " : "GOVERNED ANSWER · ") +
                              shortened(status.assessment.fleet->question, longestCaption));
    governedCaption_->setTone(answers.tone());
    glyph_->setGlyph(glyphOf(answers));
    governed_->present(answers.governed);
    tally_->present(answers.tally.empty() ? answers.governedDetail : answers.tally);
    holds_->present(compact_ ? "" : answers.holds);
    governedCard_->setToolTip(toolTipOf(shown(answers.governedDetail)));
    governedCard_->setAccessibleName(shown("Governed answer: " + answers.governed));
    governedCard_->setAccessibleDescription(
        shown(answers.governedDetail + ' ' + answers.tally + ". " + answers.holds));
}

void AnswerCards::setCompact(bool compact) {
    compact_ = compact;
    static_cast<QBoxLayout*>(layout())->setStretch(1, compact ? 11 : 8);
    for (Label* answer : {naive_, governed_})
        answer->setFont(fontFor(compact ? Type::Heading : Type::Title));
}

} // namespace stillgreen::ui
