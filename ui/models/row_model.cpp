#include "ui/models/row_model.h"

#include "core/base/transformed.h"
#include "ui/models/roles.h"
#include "ui/text.h"

#include <algorithm>
#include <numeric>

namespace stillgreen::ui {

void RowModel::setRows(std::vector<Row> rows) {
    if (rows == rows_ && !rows.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }
    beginResetModel();
    rows_ = std::move(rows);
    arrange();
    endResetModel();
}

void RowModel::sort(int column, Qt::SortOrder order) {
    beginResetModel();
    sortedBy_ = column;
    isDescending_ = order == Qt::DescendingOrder;
    arrange();
    endResetModel();
}

void RowModel::arrange() {
    order_.resize(rows_.size());
    std::iota(order_.begin(), order_.end(), 0);
    if (sortedBy_ < 0)
        return;
    const auto keys = transformed(rows_, [this](const Row& row) {
        const Cell& cell = row.cells.at(sortedBy_);
        return std::pair(cell.order, sortKeyOf(cell.title));
    });
    const auto isHeading = [this](std::size_t index) { return rows_[index].isHeading; };
    for (auto first = order_.begin(); first != order_.end();) {
        first = std::find_if_not(first, order_.end(), isHeading);
        const auto last = std::find_if(first, order_.end(), isHeading);
        std::stable_sort(first, last, [&](std::size_t one, std::size_t other) {
            return isDescending_ ? keys[other] < keys[one] : keys[one] < keys[other];
        });
        first = last;
    }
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
    const Row& row = rows_[givenIndexOf(index.row())];
    const Cell& cell = row.cells.at(index.column());
    switch (role) {
    case KeyRole: return qt(row.key);
    case Qt::DisplayRole: return shown(cell.title);
    case DetailRole: return shown(cell.detail);
    case GlyphRole: return cell.glyph ? QVariant(static_cast<int>(*cell.glyph)) : QVariant();
    case ToneRole: return static_cast<int>(cell.tone);
    case BadgeRole: return qt(cell.badge);
    case HeadingRole: return row.isHeading;
    case Qt::ToolTipRole: return toolTipOf(shown(cell.title) + '\n' + shown(cell.detail));
    case Qt::AccessibleTextRole:
        return shown(cell.title) + ", " + shown(cell.detail) + qt(prefixed(", ", cell.badge));
    default: return {};
    }
}

QVariant RowModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return headings_.value(section);
}

} // namespace stillgreen::ui
