#pragma once

#include "ui/pages/live_page.h"
#include "ui/widgets/labels.h"

class QPushButton;

namespace stillgreen::ui {

/// The lines between the answer and the lanes: what is new since the user last looked, what caused most of
/// the trouble, what its error says, and the cautions about the whole answer.
class BriefingStrip : public QWidget {
public:
    explicit BriefingStrip(const PageContext& context);

    void present();
    /// Switches to smaller type, for a small window.
    void setCompact(bool compact);

private:
    void presentCause(const Triage& triage);
    void presentCautions();

    PageContext context_;
    Label* news_ = new Label(Type::Body);
    Label* markSeen_ = new OneLine(Type::Small);
    Label* cause_ = new Label(Type::Emphasis);
    Label* error_ = new OneLine(Type::Code, Tone::Muted);
    Label* cautions_ = new OneLine(Type::Small, Tone::Warning);
    QPushButton* addLane_;
};

} // namespace stillgreen::ui
