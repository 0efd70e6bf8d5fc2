#pragma once

#include <QTableView>

#include <QHash>
#include <QSet>
#include <functional>
#include <optional>
#include <vector>

namespace stillgreen::ui {

/// A table whose selection and scroll position survive a refresh, because it knows rows by their
/// KeyRole. It always has a row selected if it has any. When rows come and go above those on the screen,
/// those stay where they are.
class KeyedTable : public QTableView {
public:
    /// A custom `header` has to be given here. Set later, it would clear the selection after each reset of
    /// the model, just when that had been restored.
    explicit KeyedTable(QAbstractItemModel* model, QHeaderView* header = nullptr);

    /// Called when another row is selected, or the rows have changed.
    std::function<void()> onCurrent = [] {};

    /// Shown in place of rows while there are none.
    void setEmptyText(QString text);

    /// Forgets the user's selection and scroll position, and selects the row `preferred`.
    void startAfresh(int preferred = 0);
    bool select(const QString& key);
    /// The numbers of the selected rows, in ascending order.
    std::vector<int> selectedRows() const;
    /// The key of the current row. Empty if there is none.
    std::string currentKey() const;

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QModelIndex rowWith(const QString& key) const;
    QString keyOf(int row) const;
    void remember();
    void restore();

    std::optional<QString> chosen_;
    QSet<QString> selected_;
    QHash<QString, int> onScreen_; ///< The row number of each visible key before the refresh.
    QString emptyText_;
    int preferred_ = 0;
    int scroll_ = 0;
    bool restoring_ = false;
};

} // namespace stillgreen::ui
