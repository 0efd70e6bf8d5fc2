#pragma once

#include "ui/theme/glyphs.h"

#include <QAbstractTableModel>

namespace stillgreen::ui {

/// A table of rows that are ready to show, for lists that are replaced whole.
class RowModel : public QAbstractTableModel {
public:
    struct Cell {
        std::string title;
        std::string detail;
        std::optional<Glyph> glyph;
        Tone tone = Tone::Plain;
        std::int64_t order = 0; ///< Rows are sorted by this, and then by the title.
        std::string badge;

        bool operator==(const Cell&) const = default;
    };
    struct Row {
        std::string key;
        std::vector<Cell> cells; ///< One cell for each column.
        bool isHeading = false;  ///< It stays in place, and the rows down to the next heading are sorted.

        bool operator==(const Row&) const = default;
    };

    explicit RowModel(QStringList headings) : headings_(std::move(headings)) {}

    void setRows(std::vector<Row> rows);
    /// The position, among the rows given to `setRows`, of the one that is shown at `row`.
    std::size_t givenIndexOf(int row) const { return order_.at(row); }
    /// A negative column restores the order in which the rows were given.
    void sort(int column, Qt::SortOrder order) override;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void arrange();

    QStringList headings_;
    std::vector<Row> rows_;
    std::vector<std::size_t> order_;
    int sortedBy_ = -1;
    bool isDescending_ = false;
};

} // namespace stillgreen::ui
