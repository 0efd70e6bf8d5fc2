#include "ui/widgets/two_line_delegate.h"

#include "ui/models/roles.h"
#include "ui/theme/glyphs.h"
#include "ui/widgets/keyed_table.h"

#include <QPainter>

namespace stillgreen::ui {

int TwoLineDelegate::rowHeight() {
    return QFontMetrics(fontFor(Type::Emphasis)).height() + QFontMetrics(fontFor(Type::Small)).height() + 15;
}

void TwoLineDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const {
    constexpr int glyphSize = 18;
    paintCellGround(*painter, option, index);
    QRect box = option.rect.adjusted(16, 6, -8, -7);
    if (const QVariant glyph = index.data(GlyphRole); glyph.isValid()) {
        paintGlyph(*painter, QRect(box.left(), box.center().y() - glyphSize / 2 + 1, glyphSize, glyphSize),
                   static_cast<Glyph>(glyph.toInt()));
        box.setLeft(box.left() + glyphSize + 12);
    }

    paintCellBadge(*painter, box, index);
    const QString detail = index.data(DetailRole).toString();
    const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
    drawElided(*painter, box, fittedText(option, index, Type::Emphasis, box.width()), Type::Emphasis, tone,
               Qt::AlignAbsolute | (detail.isEmpty() ? Qt::AlignVCenter : Qt::AlignTop));
    drawElided(*painter, box, detail, Type::Small, Tone::Muted, Qt::AlignAbsolute | Qt::AlignBottom);
}

QSize TwoLineDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const {
    return {200, rowHeight()};
}

void paintCellGround(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) {
    const QRect& cell = option.rect;
    if (index.data(HeadingRole).toBool())
        painter.fillRect(cell, tokens().window);
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter.fillRect(cell, tokens().accentSoft);
        if (cell.left() == 0 && option.widget != nullptr && option.widget->hasFocus())
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), tokens().accent);
    }
    painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, tokens().border);
}

void paintCellBadge(QPainter& painter, QRect& box, const QModelIndex& index) {
    const QString word = index.data(BadgeRole).toString();
    if (word.isEmpty())
        return;
    painter.save();
    setTextStyle(painter, Type::Caption, Tone::Marked);
    // A narrow cell has a dot, which leaves its text more room.
    constexpr int leastForWord = 190;
    QRect pill(0, 0, painter.fontMetrics().horizontalAdvance(word) + 10, painter.fontMetrics().height() + 1);
    if (box.width() < leastForWord)
        pill.setSize({7, 7});
    pill.moveCenter(box.center());
    pill.moveRight(box.right() - 1);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(tokens().accent);
    painter.drawRoundedRect(pill, 6, 6);
    painter.setPen(tokens().surface);
    if (box.width() >= leastForWord)
        painter.drawText(pill, Qt::AlignCenter, word);
    painter.restore();
    box.setRight(pill.left() - 5);
}

QString fittedText(const QStyleOptionViewItem& option, const QModelIndex& index, Type type, int width) {
    const auto* table = dynamic_cast<const KeyedTable*>(option.widget);
    if (table == nullptr || index.column() != 0 || index.data(HeadingRole).toBool())
        return index.data().toString();
    return table->fitted(index.data().toString(), QFontMetrics(fontFor(type)), width);
}

} // namespace stillgreen::ui
