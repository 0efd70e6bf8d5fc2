#include "ui/widgets/output_view.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"

#include <QTextBlock>

namespace stillgreen::ui {
namespace {

/// Returns the end of `output`, which usually matters most. Laying out megabytes would stall the window.
std::string_view tailToShow(std::string_view output) {
    constexpr std::size_t longest = 128'000;
    if (output.size() <= longest)
        return output;
    output.remove_prefix(output.size() - longest);
    while (!output.empty() && isContinuation(output.front()))
        output.remove_prefix(1);
    return output;
}

/// Converts a terminal colour. The sixteen named colours come from the theme, so that they are legible on its
/// background.
QColor colourOf(const TextStyle::Colour& colour) {
    if (!colour.number)
        return colour.rgb;
    const int number = *colour.number;
    if (number < 16) {
        const Tokens& theme = tokens();
        return std::array{theme.muted,  theme.bad,     theme.good, theme.warning,
                          theme.accent, theme.magenta, theme.cyan, theme.text}
            .at(number % 8);
    }
    if (number >= 232)
        return QColor::fromHsl(0, 0, 8 + (number - 232) * 10);
    const auto level = [&](int divisor) {
        const int step = (number - 16) / divisor % 6;
        return step == 0 ? 0 : 55 + step * 40;
    };
    return {level(36), level(6), level(1)};
}

QTextCharFormat formatOf(const TextStyle& style) {
    constexpr int leastContrast = 60;
    QTextCharFormat format;
    const QColor ground = style.background ? colourOf(*style.background) : tokens().window;
    QColor ink = style.faint ? tokens().muted : tokens().text;
    if (style.foreground)
        ink = colourOf(*style.foreground);
    if (std::abs(qGray(ink.rgb()) - qGray(ground.rgb())) < leastContrast)
        ink = qGray(ground.rgb()) < 128 ? Qt::white : Qt::black;
    format.setForeground(ink);
    if (style.background)
        format.setBackground(ground);
    format.setFontWeight(style.bold ? QFont::Bold : QFont::Normal);
    format.setFontItalic(style.italic);
    format.setFontUnderline(style.underline);
    return format;
}

} // namespace

OutputView::OutputView() {
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setUndoRedoEnabled(false);
    setFont(fontFor(Type::Code));
}

void OutputView::presentOutput(std::string_view output, std::optional<std::size_t> errorLine) {
    const std::string_view tail = tailToShow(output);
    std::vector<StyledText> pieces = styledTextOf(tail);
    std::ptrdiff_t block = errorLine ? static_cast<std::ptrdiff_t>(*errorLine) : -1;
    if (tail.size() < output.size()) {
        pieces.insert(pieces.begin(),
                      {"… Only the end is shown. Saving the output gives all of it.\n", {.faint = true}});
        block -= std::count(output.begin(), tail.begin(), '\n');
        block = block < 0 ? -1 : block + 1;
    }
    present(std::move(pieces), static_cast<int>(block));
}

void OutputView::presentDiff(std::string_view before, std::string_view after) {
    const TextStyle removed{.foreground = TextStyle::Colour{4}};
    const TextStyle added{.foreground = TextStyle::Colour{1}, .bold = true};
    std::vector<StyledText> pieces;
    for (const auto& [kind, text] : diffOfOutputs(tailToShow(before), tailToShow(after))) {
        switch (kind) {
        case DiffLine::Kind::Same: pieces.push_back({"  " + text + '\n', {.faint = true}}); break;
        case DiffLine::Kind::Removed: pieces.push_back({"- " + text + '\n', removed}); break;
        default: pieces.push_back({"+ " + text + '\n', added});
        }
    }
    present(std::move(pieces));
}

void OutputView::presentPage(const Page& page) {
    const std::string text = toTerminal(page, true);
    present(styledTextOf(shortened(text, tailToShow(text).size())));
}

void OutputView::present(std::vector<StyledText> pieces, int errorBlock) {
    if (pieces == pieces_ && errorBlock == errorBlock_)
        return;
    errorBlock_ = errorBlock;
    pieces_ = std::move(pieces);
    draw();
}

void OutputView::draw() {
    clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (const auto& [text, style] : pieces_)
        cursor.insertText(qt(text), formatOf(style));
    cursor.endEditBlock();
    moveCursor(QTextCursor::Start);
    drawMarks();
    scrollToError();
}

void OutputView::scrollToError() {
    if (const QTextBlock error = document()->findBlockByNumber(errorBlock_); error.isValid()) {
        setTextCursor(QTextCursor(error));
        centerCursor();
    }
}

/// The output is first presented before its page is laid out, when the view does not have its size yet.
void OutputView::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    if (marked_.isEmpty() && !textCursor().hasSelection())
        scrollToError();
}

void OutputView::drawMarks() {
    constexpr int mostMarks = 1000;
    QTextCharFormat marked;
    marked.setBackground(tokens().warning);
    marked.setForeground(tokens().surface);
    QList<QTextEdit::ExtraSelection> marks;
    if (const QTextBlock error = document()->findBlockByNumber(errorBlock_); error.isValid()) {
        QTextEdit::ExtraSelection& line =
            marks.emplace_back(QTextEdit::ExtraSelection{QTextCursor(error), {}});
        QColor tint = tokens().bad;
        tint.setAlphaF(0.16F);
        line.format.setBackground(tint);
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        line.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    }
    for (QTextCursor found = document()->find(marked_); !found.isNull() && marks.size() < mostMarks;
         found = document()->find(marked_, found))
        marks.push_back({found, marked});
    setExtraSelections(marks);
}

int OutputView::mark(const QString& text) {
    if (std::exchange(marked_, text) != text) {
        drawMarks();
        moveCursor(QTextCursor::Start);
        find(marked_);
    }
    return text.isEmpty() ? 0 : static_cast<int>(toPlainText().count(text, Qt::CaseInsensitive));
}

void OutputView::goToMark(bool forwards) {
    const auto flags = QTextDocument::FindFlags().setFlag(QTextDocument::FindBackward, !forwards);
    if (find(marked_, flags))
        return;
    moveCursor(forwards ? QTextCursor::Start : QTextCursor::End);
    find(marked_, flags);
}

void OutputView::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::StyleChange && !pieces_.empty())
        draw();
}

} // namespace stillgreen::ui
