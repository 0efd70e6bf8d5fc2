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

        bool operator==(const Cell&) const = default;
    };
    struct Row {
        std::string key;
        std::vector<Cell> cells; ///< One cell for each column.

        bool operator==(const Row&) const = default;
    };

    explicit RowModel(QStringList headings) : headings_(std::move(headings)) {}

    void setRows(std::vector<Row> rows);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QStringList headings_;
    std::vector<Row> rows_;
};

} // namespace stillgreen::ui
