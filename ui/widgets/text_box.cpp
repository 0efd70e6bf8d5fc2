#include "ui/widgets/text_box.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"
#include "ui/widgets/layouts.h"

#include <QDialog>
#include <QPushButton>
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
    constexpr double maxLines = 12;
    const double tallest = maxLines * fontMetrics().lineSpacing();
    double needed = 0;
    for (QTextBlock block = document()->begin(); block.isValid() && needed < tallest; block = block.next())
        needed += blockBoundingRect(block).height();
    setFixedHeight(static_cast<int>(std::min(needed, tallest) + document()->documentMargin()) +
                   2 * frameWidth() + 2);
}

void TextBox::present(std::string_view text) {
    std::string kept = shortened(text, longest);
    setHidden(kept.empty());
    if (kept != text_) {
        text_ = std::move(kept);
        setPlainText(qt(text_));
        fitHeight();
    }
}

void showText(QWidget& parent, const QString& title, std::string_view text) {
    auto* dialog = new QDialog(&parent);
    auto* box = new QPlainTextEdit(qt(text));
    box->setReadOnly(true);
    dialog->setLayout(
        column({box, row({spring, button("Close", [dialog] { dialog->close(); })})}, 10, {14, 14, 14, 14}));
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(820, 380);
    dialog->show();
}

} // namespace stillgreen::ui
