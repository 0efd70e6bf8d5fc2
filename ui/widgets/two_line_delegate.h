#pragma once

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

} // namespace stillgreen::ui
