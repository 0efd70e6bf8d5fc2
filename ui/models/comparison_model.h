#pragma once

#include "app/lanes/comparison.h"

#include <QAbstractTableModel>

namespace stillgreen::ui {

/// Each lane before and after, the largest changes first. A row's key is its lane's id.
class ComparisonModel : public QAbstractTableModel {
public:
    enum Column { Name, Before, After, ColumnCount };

    void setComparison(Comparison comparison);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Comparison comparison_;
};

} // namespace stillgreen::ui
