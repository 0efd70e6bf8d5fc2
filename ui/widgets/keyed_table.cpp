#include "ui/widgets/keyed_table.h"

#include "ui/models/roles.h"
#include "ui/theme/tokens.h"
#include "ui/widgets/two_line_delegate.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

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

    connect(model, &QAbstractItemModel::modelAboutToBeReset, this,
            [this] { scroll_ = verticalScrollBar()->value(); });
    connect(model, &QAbstractItemModel::modelReset, this, &KeyedTable::restore);
    connect(model, &QAbstractItemModel::dataChanged, this, [this] {
        if (onCurrent)
            onCurrent();
    });
}

void KeyedTable::setEmptyText(QString text) {
    emptyText_ = std::move(text);
    viewport()->update();
}

void KeyedTable::startAfresh(int preferred) {
    chosen_.reset();
    preferred_ = preferred;
    scroll_ = 0;
    restore();
}

bool KeyedTable::select(const QString& key) {
    const QModelIndex found = rowWith(key);
    if (found.isValid())
        setCurrentIndex(found);
    return found.isValid();
}

QModelIndex KeyedTable::rowWith(const QString& key) const {
    return model()->match(model()->index(0, 0), KeyRole, key, 1, Qt::MatchExactly).value(0);
}

void KeyedTable::restore() {
    {
        const QScopedValueRollback restoring(restoring_, true);
        QModelIndex current = chosen_ ? rowWith(*chosen_) : QModelIndex();
        if (!current.isValid())
            current = model()->index(std::min(preferred_, model()->rowCount() - 1), 0);
        setCurrentIndex(current);
        updateGeometries();
        verticalScrollBar()->setValue(scroll_);
    }
    // A row picked for the user stays picked, unless it only stands in for the one they chose.
    if (!chosen_ && currentIndex().isValid())
        chosen_ = currentIndex().data(KeyRole).toString();
    if (onCurrent)
        onCurrent();
}

void KeyedTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (restoring_ || !current.isValid())
        return;
    chosen_ = current.data(KeyRole).toString();
    if (onCurrent)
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
