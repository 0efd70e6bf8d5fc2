#pragma once

#include "ui/session.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/text_box.h"

namespace stillgreen::ui {

/// How we know what one row of the overview says: from lane to receipt to claim to source.
class Inspector : public QWidget {
public:
    explicit Inspector(Session& session);

    void presentLane(const LaneVerdict& verdict);
    void presentDashboard();
    void presentNothing();

private:
    void present(const Chain& chain);

    Session& session_;
    GlyphView* glyph_ = new GlyphView(20);
    Label* title_ = new Label(Type::Heading);
    Label* summary_ = new Label;
    Label* cautions_ = new Label(Type::Small, Tone::Warning);
    Label* chainHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* chain_ = new ChainView;
    Label* textHeading_ = new OneLine(Type::Caption, Tone::Muted);
    TextBox* text_ = new TextBox;
};

} // namespace stillgreen::ui
