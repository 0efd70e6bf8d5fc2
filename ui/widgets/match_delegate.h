#pragma once

#include "ui/models/match_model.h"

#include <QStyledItemDelegate>

namespace stillgreen::ui {

/// Paints a match: its title and excerpt with the matched words marked, and a badge for its quality.
class MatchDelegate : public QStyledItemDelegate {
public:
    explicit MatchDelegate(MatchModel* model) : QStyledItemDelegate(model), model_(model) {}

    static int rowHeight();

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

private:
    MatchModel* model_;
};

} // namespace stillgreen::ui
