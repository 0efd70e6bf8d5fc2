#include "ui/pages/answer_cards.h"

#include "ui/widgets/layouts.h"

namespace stillgreen::ui {

AnswerCards::AnswerCards() {
    constexpr QMargins padding(18, 12, 18, 12);
    naive_->setObjectName("Naive answer");
    governed_->setObjectName("Governed answer");
    QFrame* naiveCard =
        frame("card",
              column({row({new OneLine(Type::Caption, Tone::Muted, "NAIVE ANSWER"), naiveSource_, spring}, 3),
                      row({naive_, naiveFlag_, spring}, 12), naiveDetail_, spring},
                     5, padding));
    governedCard_ = frame("card", column({governedCaption_, row({glyph_, {governed_, 1}}, 10),
                                          column({governedDetail_, holds_}, 2), spring},
                                         5, padding));
    setLayout(column({row({{naiveCard, 3}, {governedCard_, 5}}, 14), recency_}));
}

void AnswerCards::present(const Assessment& assessment, const Answers& answers) {
    naiveSource_->present(compact_ ? "" : "· " + answers.naiveSource);
    naive_->present(assessment.naive == Verdict::Healthy ? "Healthy" : "Attention");
    naiveFlag_->present(answers.naiveFlag);
    naiveDetail_->presentLines(answers.naiveDetail);

    const Tone tone = toneOf(answers.standing);
    setLook(*governedCard_, "tone", static_cast<int>(tone));
    governedCaption_->setTone(tone);
    glyph_->setGlyph(glyphOf(answers.standing));
    governed_->present(answers.governed);
    governedDetail_->present(answers.governedDetail);
    holds_->present(answers.holds);
    recency_->present(answers.recency);
}

void AnswerCards::setCompact(bool compact) {
    compact_ = compact;
    for (Label* answer : {naive_, governed_})
        answer->setFont(fontFor(compact ? Type::Heading : Type::Answer));
    for (Label* detail : {naiveDetail_, governedDetail_, holds_})
        detail->setFont(fontFor(compact ? Type::Small : Type::Body));
}

} // namespace stillgreen::ui
