#include "ui/widgets/text_box.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QClipboard>
#include <QDialog>
#include <QGuiApplication>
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

void showText(QWidget& parent, const QString& title, std::string_view text, std::string_view introduction) {
    auto* dialog = new QDialog(&parent);
    auto* above = new Label;
    auto* box = named("Text", new QPlainTextEdit(qt(text)));
    box->setReadOnly(true);
    box->setTabChangesFocus(true);
    box->setFont(fontFor(Type::Code));
    QPushButton* copy = button("Copy", [=] {
        QGuiApplication::clipboard()->setText(box->toPlainText());
        dialog->accept();
    });
    dialog->setLayout(
        column({above, {box, 1}, row({spring, button("Close", [dialog] { dialog->reject(); }), copy})}, 10,
               {14, 14, 14, 14}));
    above->present(introduction);
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(820, contains(text, "\n") ? 380 : 190);
    dialog->open();
}

} // namespace stillgreen::ui
