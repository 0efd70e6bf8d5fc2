#include "ui/widgets/text_box.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"

#include <QAbstractTextDocumentLayout>

namespace stillgreen::ui {

TextBox::TextBox() {
    setReadOnly(true);
    setTabChangesFocus(true);
    setFont(fontFor(Type::Code));
    // This layout measures its height in lines.
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) {
                constexpr int mostLines = 12;
                setFixedHeight(std::min(static_cast<int>(size.height()), mostLines) *
                                   (fontMetrics().lineSpacing() + 1) +
                               22);
            });
}

void TextBox::present(std::string_view text) {
    // Laying out megabytes would stall the window.
    constexpr std::size_t longest = 32'000;
    std::string kept = shortened(text, longest);
    setHidden(kept.empty());
    if (kept != text_) {
        text_ = std::move(kept);
        setPlainText(qt(text_));
    }
}

} // namespace stillgreen::ui
