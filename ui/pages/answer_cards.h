#pragma once

#include "app/present/answers.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

/// Two cards: the dashboard's (naive) answer beside the evidence's (governed) answer.
class AnswerCards : public QWidget {
public:
    AnswerCards();

    void present(const Status& status, const Answers& answers);
    /// Switches to smaller type and fewer words, for a small window.
    void setCompact(bool compact);

private:
    QFrame* naiveCard_;
    Label* naiveSource_ = new Label(Type::Caption, Tone::Muted);
    Label* naive_ = new OneLine(Type::Title, Tone::Muted);
    Pill* naiveFlag_ = new Pill(Tone::Warning);
    Label* naiveDetail_ = new OneLine(Type::Small, Tone::Muted);
    Label* superseded_ = new OneLine(Type::Small, Tone::Muted);
    QFrame* governedCard_;
    Label* governedCaption_ = new Label(Type::Caption, Tone::Muted);
    GlyphView* glyph_ = new GlyphView(22);
    Label* governed_ = new Label(Type::Title);
    Label* tally_ = new OneLine(Type::Small);
    Label* holds_ = new OneLine(Type::Small, Tone::Muted);
    bool compact_ = false;
};

} // namespace stillgreen::ui
