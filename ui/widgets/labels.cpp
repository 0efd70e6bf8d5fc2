#include "ui/widgets/labels.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyle>
#include <QToolTip>

namespace stillgreen::ui {
namespace {

constexpr QChar zeroWidthSpace(0x200B);

/// A label wraps only between words, so a very long one is given places to break.
QString breakable(const QString& text) {
    constexpr int longestRun = 28;
    QString result;
    int run = 0;
    for (const QChar character : text) {
        ++run;
        if (character.isSpace() || character == '-' || character == '/')
            run = 0;
        if (run > longestRun && !character.isLowSurrogate() && !character.isMark()) {
            result += zeroWidthSpace;
            run = longestRun - 4;
        }
        result += character;
    }
    return result;
}

} // namespace

void setLook(QWidget& widget, const char* property, const QVariant& value) {
    if (widget.property(property) == value)
        return;
    widget.setProperty(property, value);
    widget.style()->unpolish(&widget);
    widget.style()->polish(&widget);
    widget.update();
}

void setLinkCursor(QWidget& widget, bool isLink) {
    widget.setCursor(isLink ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

Label::Label(Type type, Tone tone, std::string_view text) {
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setAlignment(Qt::AlignLeft | Qt::AlignAbsolute | Qt::AlignVCenter);
    setFont(fontFor(type));
    setProperty("tone", static_cast<int>(tone));
    setText(shown(text));
}

void Label::present(std::string_view text) {
    presentLines({std::string(text)});
}

void Label::presentLines(const std::vector<std::string>& lines) {
    QStringList parts;
    for (const std::string& line : lines)
        parts << (wordWrap() ? breakable(shown(line)) : shown(line));
    setText(parts.join('\n'));
    // Showing a widget that has no parent yet would open it as a window.
    if (parentWidget() != nullptr || text().isEmpty())
        setHidden(text().isEmpty());
}

void Label::setTone(Tone tone) {
    setLook(*this, "tone", static_cast<int>(shownTone(tone)));
}

void Label::setLink(std::function<void()> action) {
    action_ = std::move(action);
    setTone(action_ ? Tone::Marked : Tone::Plain);
    setLinkCursor(*this, action_ != nullptr);
    setFocusPolicy(action_ ? Qt::TabFocus : Qt::NoFocus);
}

void Label::linkTo(const Subject& subject, const Lead& lead) {
    setLink(subject ? [lead, subject] { lead(subject); } : std::function<void()>());
}

QSize Label::minimumSizeHint() const {
    return {std::min(40, sizeHint().width()), fontMetrics().height()};
}

void Label::mouseReleaseEvent(QMouseEvent* event) {
    // The action is copied, because following the link may replace it.
    if (const auto action = action_;
        action && event->button() == Qt::LeftButton && rect().contains(event->pos()))
        action();
}

void Label::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (const auto action = action_;
        action && (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space))
        action();
    else
        QLabel::keyPressEvent(event);
}

void Label::paintEvent(QPaintEvent* event) {
    if (hasFocus() && action_)
        QPainter(this).fillRect(rect(), tokens().accentSoft);
    QLabel::paintEvent(event);
}

OneLine::OneLine(Type type, Tone tone, std::string_view text) : Label(type, tone, text) {
    setWordWrap(false);
}

void OneLine::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (hasFocus())
        painter.fillRect(rect(), tokens().accentSoft);
    painter.setPen(tokens().ink(static_cast<Tone>(property("tone").toInt())));
    QString line = text();
    if (sizeHint().width() > width())
        line = fontMetrics().elidedText(line, Qt::ElideRight, contentsRect().width());
    painter.drawText(contentsRect(), static_cast<int>(alignment()), line);
}

bool OneLine::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty() || sizeHint().width() <= width())
        return Label::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), toolTipOf(text()), this);
    return true;
}

Pill::Pill(Tone tone) : Label(Type::Caption, tone) {
    setWordWrap(false);
    setProperty("role", "pill");
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

GlyphView::GlyphView(int size, Glyph glyph) : glyph_(glyph) {
    setFixedSize(size, size);
    setAccessibleName(spokenNameOf(glyph));
}

void GlyphView::setGlyph(Glyph glyph) {
    glyph_ = glyph;
    setAccessibleName(spokenNameOf(glyph));
    update();
}

void GlyphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintGlyph(painter, rect(), glyph_);
}

} // namespace stillgreen::ui
