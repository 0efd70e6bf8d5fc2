#include "ui/widgets/two_line_delegate.h"

#include "ui/models/roles.h"
#include "ui/theme/glyphs.h"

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

    const QString detail = index.data(DetailRole).toString();
    const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
    drawElided(*painter, box, index.data().toString(), Type::Emphasis, tone,
               Qt::AlignAbsolute | (detail.isEmpty() ? Qt::AlignVCenter : Qt::AlignTop));
    drawElided(*painter, box, detail, Type::Small, Tone::Muted, Qt::AlignAbsolute | Qt::AlignBottom);
}

QSize TwoLineDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const {
    return {200, rowHeight()};
}

void paintCellGround(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) {
    const QRect& cell = option.rect;
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter.fillRect(cell, tokens().accentSoft);
        if (index.column() == 0 && option.widget != nullptr && option.widget->hasFocus())
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), tokens().accent);
    }
    painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, tokens().border);
}

} // namespace stillgreen::ui
