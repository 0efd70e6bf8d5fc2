#include "ui/widgets/text_box.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"

#include <QTextBlock>

namespace stillgreen::ui {

TextBox::TextBox() {
    setReadOnly(true);
    setTabChangesFocus(true);
    setFont(fontFor(Type::Code));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void TextBox::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fitHeight();
}

void TextBox::fitHeight() {
    constexpr double mostLines = 12;
    const double tallest = mostLines * fontMetrics().lineSpacing();
    double needed = 0;
    for (QTextBlock block = document()->begin(); block.isValid() && needed < tallest; block = block.next())
        needed += blockBoundingRect(block).height();
    setFixedHeight(static_cast<int>(std::min(needed, tallest) + document()->documentMargin()) +
                   2 * frameWidth() + 2);
}

void TextBox::present(std::string_view text) {
    // Laying out megabytes would stall the window.
    constexpr std::size_t longest = 32'000;
    std::string kept = shortened(text, longest);
    setHidden(kept.empty());
    if (kept != text_) {
        text_ = std::move(kept);
        setPlainText(qt(text_));
        fitHeight();
    }
}

} // namespace stillgreen::ui
