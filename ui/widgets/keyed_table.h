#pragma once

#include "ui/widgets/name_shortener.h"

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

    /// Lets a click on a heading sort the rows, and a third click restore their order. A page has to find a
    /// row by its key from then on, or through its model.
    void allowSorting();
    /// Lets the user drag the columns' edges, and the columns themselves. Together they always fill the
    /// table, at first in the proportion of `shares`.
    void allowDragging(std::vector<double> shares);
    /// Shows or hides a column of a table whose columns can be dragged.
    void setColumnShown(int column, bool isShown);
    /// Has the first column's texts shortened where they differ least, and not at their ends.
    void shortenAsNames() { hasNames_ = true; }
    /// A text of the first column, no wider than `width`.
    QString fitted(const QString& text, const QFontMetrics& metrics, int width) const;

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
    void resizeEvent(QResizeEvent* event) override;
    QModelIndex moveCursor(CursorAction action, Qt::KeyboardModifiers modifiers) override;

private:
    QModelIndex rowWith(const QString& key) const;
    QString keyOf(int row) const;
    void remember();
    void restore();
    void fitColumns();
    void keepDraggedWidth(int column, int width);

    std::optional<QString> chosen_;
    QSet<QString> selected_;
    QHash<QString, int> onScreen_; ///< The row number of each visible key before the refresh.
    QString emptyText_;
    int preferred_ = 0;
    int scroll_ = 0;
    bool restoring_ = false;
    std::vector<double> shares_; ///< Empty unless the columns can be dragged.
    bool fitting_ = false;
    bool hasNames_ = false;
    /// These two are made when a name first does not fit, and again once the number of rows has changed.
    mutable std::optional<NameShortener> shortener_;
    mutable QHash<std::pair<QString, int>, QString> shortened_;
    mutable int shortenedRows_ = 0;
};

} // namespace stillgreen::ui
