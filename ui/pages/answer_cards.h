#pragma once

#include "app/lanes/answers.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

/// The naive answer beside the governed one, and the recency-only one beneath.
class AnswerCards : public QWidget {
public:
    AnswerCards();
    void present(const Assessment& assessment, const Answers& answers);

    /// Smaller type, for a narrow window.
    void setCompact(bool compact);

private:
    Label* naiveSource_ = new OneLine(Type::Caption, Tone::Muted);
    Label* naive_ = new OneLine(Type::Answer, Tone::Muted);
    Pill* naiveFlag_ = new Pill(Tone::Warning);
    Label* naiveDetail_ = new Label(Type::Body, Tone::Muted);

    QFrame* governedCard_;
    Label* governedCaption_ =
        new OneLine(Type::Caption, Tone::Muted, "GOVERNED ANSWER · what the evidence supports");
    GlyphView* glyph_ = new GlyphView(26);
    Label* governed_ = new Label(Type::Answer);
    Label* governedDetail_ = new Label;
    Label* holds_ = new Label(Type::Body, Tone::Muted);

    Label* recency_ = new OneLine(Type::Small, Tone::Muted);
    bool compact_ = false;
};

} // namespace stillgreen::ui
