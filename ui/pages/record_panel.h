#pragma once

#include "ui/widgets/chain_view.h"
#include "ui/widgets/text_box.h"

namespace stillgreen::ui {

/// Shows one record: its validity, its issues, its claims with their sources, and where it came from.
class RecordPanel : public QWidget {
public:
    explicit RecordPanel(const Lead& lead);

    /// Shows `record`, or a placeholder if it is null. For a Markdown page, `line` is where the matching
    /// section starts, or 0.
    void present(const Record* record, std::size_t line, const Times& times);

private:
    GlyphView* glyph_ = new GlyphView(20);
    Label* title_ = new Label(Type::Heading);
    Label* validity_ = new Label;
    Label* summary_ = new Label;
    Label* facts_ = new Label(Type::Small, Tone::Muted);
    TextBox* content_ = new TextBox;
    Label* traceHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* trace_;
};

} // namespace stillgreen::ui
