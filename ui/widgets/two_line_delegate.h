#pragma once

#include "ui/theme/tokens.h"

#include <QStyledItemDelegate>

namespace stillgreen::ui {

/// Paints a cell as a glyph, a title, and a detail beneath it, from the roles in models/roles.h.
class TwoLineDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    static int rowHeight();

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

/// Paints a cell's background: its selection, the keyboard's focus, and the rule beneath it.
void paintCellGround(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index);

/// Paints the cell's badge, if it has one, at the right of `box`, and takes that room from `box`.
void paintCellBadge(QPainter& painter, QRect& box, const QModelIndex& index);

/// The cell's text, as its table would have it shortened to `width`.
[[nodiscard]] QString fittedText(const QStyleOptionViewItem& option, const QModelIndex& index, Type type,
                                 int width);

} // namespace stillgreen::ui
