#pragma once

#include "app/lanes/status.h"

#include <QAbstractTableModel>

namespace stillgreen::ui {

/// The rows of the overview: the dashboard if there ever is one, then the lanes, trouble first.
/// A row's key is its lane's id, and empty for the dashboard.
class LaneModel : public QAbstractTableModel {
public:
    enum Column { Name, Timeline, ColumnCount };

    /// The model is reset only if its rows are others, or in another order.
    void present(std::shared_ptr<const Status> status);
    void setFilter(const QString& text, bool onlyProblems);

    /// While set, rows keep their places, so that they do not jump under the pointer.
    void holdOrder(bool hold);

    const Status* status() const { return status_.get(); }

    /// Null for the dashboard's row.
    const LaneVerdict* verdictAt(int row) const { return rows_.at(row); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<const LaneVerdict*> rowsOf(const Status& status) const;

    std::shared_ptr<const Status> status_;
    std::vector<const LaneVerdict*> rows_;
    QString filter_;
    bool onlyProblems_ = false;
    bool holdOrder_ = false;
};

} // namespace stillgreen::ui
