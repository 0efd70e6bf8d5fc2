#include "ui/models/row_model.h"

#include "ui/models/roles.h"
#include "ui/text.h"

namespace stillgreen::ui {

void RowModel::setRows(std::vector<Row> rows) {
    if (rows == rows_ && !rows.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
}

int RowModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int RowModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant RowModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row& row = rows_.at(index.row());
    const Cell& cell = row.cells.at(index.column());
    switch (role) {
    case KeyRole: return qt(row.key);
    case Qt::DisplayRole: return shown(cell.title);
    case DetailRole: return shown(cell.detail);
    case GlyphRole: return cell.glyph ? QVariant(static_cast<int>(*cell.glyph)) : QVariant();
    case ToneRole: return static_cast<int>(cell.tone);
    case Qt::ToolTipRole: return toolTipOf(shown(cell.title) + '\n' + shown(cell.detail));
    case Qt::AccessibleTextRole: return shown(cell.title) + ", " + shown(cell.detail);
    default: return {};
    }
}

QVariant RowModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return headings_.value(section);
}

} // namespace stillgreen::ui
