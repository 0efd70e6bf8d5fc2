#include "ui/widgets/output_view.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"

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

void OutputView::presentOutput(std::string_view output) {
    std::vector<StyledText> pieces = styledTextOf(tailToShow(output));
    if (tailToShow(output).size() < output.size())
        pieces.insert(pieces.begin(), {"… `stillgreen output` shows what came before.\n", {.faint = true}});
    present(std::move(pieces));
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

void OutputView::present(std::vector<StyledText> pieces) {
    if (pieces == pieces_)
        return;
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
}

void OutputView::drawMarks() {
    constexpr int mostMarks = 1000;
    QTextCharFormat marked;
    marked.setBackground(tokens().warning);
    marked.setForeground(tokens().surface);
    QList<QTextEdit::ExtraSelection> marks;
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
