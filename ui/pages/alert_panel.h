#pragma once

#include "app/present/times.h"
#include "core/decisions/alerts.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/graph_view.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

/// Shows one decision: its state, the path to it from each broken premise, and the recommended action.
class AlertPanel : public QWidget {
public:
    /// `remedy` is the page's button, which goes beneath the advice.
    AlertPanel(const Lead& lead, QWidget* remedy);

    void present(const DecisionAlert& alert, const Times& times);
    void presentCurrent(const Decision& decision);
    void presentNothing();

private:
    void presentHead(const Decision& decision, Freshness state);

    GlyphView* glyph_ = new GlyphView(20);
    Label* label_ = new Label(Type::Heading);
    Label* content_ = new Label;
    Label* recommendation_ = new Label(Type::Emphasis);
    Label* advice_ = new Label(Type::Body, Tone::Muted);
    GraphView* paths_;
    ChainView* causes_;
    Label* more_ = new OneLine(Type::Emphasis);
};

} // namespace stillgreen::ui
