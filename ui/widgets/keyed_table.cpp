#include "ui/widgets/keyed_table.h"

#include "ui/models/roles.h"
#include "ui/theme/tokens.h"
#include "ui/widgets/two_line_delegate.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <algorithm>
#include <set>

namespace stillgreen::ui {

KeyedTable::KeyedTable(QAbstractItemModel* model, QHeaderView* header) {
    if (header != nullptr)
        setHorizontalHeader(header);
    model->setParent(this);
    QTableView::setModel(model);
    setItemDelegate(new TwoLineDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(TwoLineDelegate::rowHeight());
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSectionsClickable(false);

    connect(model, &QAbstractItemModel::modelAboutToBeReset, this, &KeyedTable::remember);
    connect(model, &QAbstractItemModel::modelReset, this, &KeyedTable::restore);
    connect(model, &QAbstractItemModel::dataChanged, this, [this] { onCurrent(); });
}

void KeyedTable::setEmptyText(QString text) {
    emptyText_ = std::move(text);
    viewport()->update();
}

void KeyedTable::allowSorting() {
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    horizontalHeader()->setSectionsClickable(true);
    setSortingEnabled(true);
    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &KeyedTable::scrollToTop);
}

void KeyedTable::allowDragging(std::vector<double> shares) {
    constexpr int narrowest = 48;
    shares_ = std::move(shares);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    horizontalHeader()->setSectionsMovable(true);
    horizontalHeader()->setMinimumSectionSize(narrowest);
    connect(horizontalHeader(), &QHeaderView::sectionResized, this,
            [this](int column, int /*before*/, int after) {
                if (!fitting_)
                    keepDraggedWidth(column, after);
                fitColumns();
            });
}

void KeyedTable::setColumnShown(int column, bool isShown) {
    {
        const QScopedValueRollback fitting(fitting_, true);
        setColumnHidden(column, !isShown);
    }
    fitColumns();
}

void KeyedTable::fitColumns() {
    if (fitting_)
        return;
    const QScopedValueRollback fitting(fitting_, true);
    double total = 0;
    for (int column = 0; column < std::ssize(shares_); ++column)
        total += isColumnHidden(column) ? 0 : shares_[column];
    int room = viewport()->width();
    for (int column = 0; column < std::ssize(shares_); ++column) {
        if (isColumnHidden(column))
            continue;
        setColumnWidth(column, qRound(room * shares_[column] / total));
        room -= columnWidth(column);
        total -= shares_[column];
    }
}

/// The columns to the right of the dragged one give or take the difference.
void KeyedTable::keepDraggedWidth(int column, int width) {
    const QHeaderView& header = *horizontalHeader();
    std::vector<int> others;
    double othersShare = 0;
    for (int place = header.visualIndex(column) + 1; place < header.count(); ++place) {
        if (const int other = header.logicalIndex(place); !isColumnHidden(other)) {
            others.push_back(other);
            othersShare += shares_[other];
        }
    }
    const double room = viewport()->width() - header.sectionPosition(column);
    const double left =
        std::max(room - width, 1.0 * header.minimumSectionSize() * static_cast<double>(others.size()));
    if (others.empty() || left >= room)
        return;
    const double together = othersShare + shares_[column];
    shares_[column] = together * (room - left) / room;
    for (const int other : others)
        shares_[other] *= (together - shares_[column]) / othersShare;
}

QString KeyedTable::fitted(const QString& text, const QFontMetrics& metrics, int width) const {
    if (!hasNames_ || metrics.horizontalAdvance(text) <= width)
        return text;
    if (std::exchange(shortenedRows_, model()->rowCount()) != model()->rowCount() || !shortener_) {
        QStringList names;
        for (int row = 0; row < shortenedRows_; ++row)
            names << model()->index(row, 0).data().toString();
        shortener_.emplace(names);
        shortened_.clear();
    }
    QString& known = shortened_[{text, width}];
    if (known.isEmpty())
        known = shortener_->fitted(text, metrics, width);
    return known;
}

void KeyedTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    shortened_.clear();
    fitColumns();
}

/// Whole rows are selected, so Home and End go to the first and the last row.
QModelIndex KeyedTable::moveCursor(CursorAction action, Qt::KeyboardModifiers modifiers) {
    if (action == MoveHome || action == MoveEnd)
        return model()->index(action == MoveHome ? 0 : model()->rowCount() - 1, 0);
    return QTableView::moveCursor(action, modifiers);
}

void KeyedTable::startAfresh(int preferred) {
    chosen_.reset();
    preferred_ = preferred;
    scroll_ = 0;
    shortener_.reset();
    selected_.clear();
    onScreen_.clear();
    restore();
}

bool KeyedTable::select(const QString& key) {
    const QModelIndex found = rowWith(key);
    if (found.isValid())
        selectionModel()->setCurrentIndex(found,
                                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    return found.isValid();
}

QModelIndex KeyedTable::rowWith(const QString& key) const {
    return model()->match(model()->index(0, 0), KeyRole, key, 1, Qt::MatchExactly).value(0);
}

QString KeyedTable::keyOf(int row) const {
    return model()->index(row, 0).data(KeyRole).toString();
}

std::string KeyedTable::currentKey() const {
    return keyOf(currentIndex().row()).toStdString();
}

std::vector<int> KeyedTable::selectedRows() const {
    std::set<int> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row)
            rows.insert(row);
    return {rows.begin(), rows.end()};
}

void KeyedTable::remember() {
    scroll_ = verticalScrollBar()->value();
    selected_.clear();
    if (const std::vector<int> rows = selectedRows(); rows.size() > 1)
        for (const int row : rows)
            selected_.insert(keyOf(row));
    onScreen_.clear();
    if (scroll_ <= 0 || rowAt(0) < 0)
        return;
    for (int row = rowAt(0); row < model()->rowCount() && rowViewportPosition(row) < viewport()->height();
         ++row)
        onScreen_.insert(keyOf(row), row);
}

void KeyedTable::restore() {
    QModelIndex current = model()->index(std::min(preferred_, model()->rowCount() - 1), 0);
    QItemSelection selection;
    std::vector<int> shifts;
    for (int row = 0; row < model()->rowCount(); ++row) {
        const QString key = keyOf(row);
        const QModelIndex index = model()->index(row, 0);
        if (key == chosen_)
            current = index;
        if (onScreen_.contains(key))
            shifts.push_back(row - onScreen_.value(key));
        if (!selected_.contains(key))
            continue;
        if (!selection.isEmpty() && selection.back().bottom() == row - 1)
            selection.back() = {selection.back().topLeft(),
                                index.siblingAtColumn(model()->columnCount() - 1)};
        else
            selection.select(index, index.siblingAtColumn(model()->columnCount() - 1));
    }
    // The view scrolls by the median shift of its rows, so it does not chase one row that moved far because
    // its state changed.
    std::ranges::sort(shifts);
    const int shift = shifts.empty() ? 0 : shifts[shifts.size() / 2];
    {
        const QScopedValueRollback restoring(restoring_, true);
        selectionModel()->setCurrentIndex(current,
                                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        if (!selection.isEmpty())
            selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
        updateGeometries();
        verticalScrollBar()->setValue(scroll_ + shift * verticalHeader()->defaultSectionSize());
    }
    // An automatically selected row becomes the choice, unless the user chose a row that is absent for now.
    if (!chosen_ && currentIndex().isValid())
        chosen_ = currentIndex().data(KeyRole).toString();
    onCurrent();
}

void KeyedTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (restoring_ || !current.isValid())
        return;
    chosen_ = current.data(KeyRole).toString();

    onCurrent();
}

void KeyedTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (!restoring_ && selectionMode() != SingleSelection)
        onCurrent();
}

void KeyedTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(tokens().muted);
    painter.drawText(viewport()->rect().marginsRemoved({24, 8, 24, 8}), Qt::AlignCenter | Qt::TextWordWrap,
                     emptyText_);
}

} // namespace stillgreen::ui
