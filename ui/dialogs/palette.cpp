#include "ui/dialogs/palette.h"

#include "app/present/lane_words.h"
#include "ui/models/row_model.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QAction>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

struct PaletteItem {
    RowModel::Cell cell;
    std::function<void()> work;
    QString searched = qt(cell.title + ' ' + cell.detail);
};

class Palette : public QDialog {
public:
    Palette(QWidget& window, std::vector<PaletteItem> items) : QDialog(&window), items_(std::move(items)) {
        setWindowTitle("Go to a command, a lane or a decision");
        setAttribute(Qt::WA_DeleteOnClose);
        query_->setPlaceholderText("Type a command, a lane or a decision");
        table_->horizontalHeader()->hide();
        table_->setEmptyText("Nothing matches.");
        setLayout(column({query_, table_}, 8, {10, 10, 10, 10}));
        resize(560, 400);
        connect(query_, &QLineEdit::textChanged, this, &Palette::narrow);
        connect(query_, &QLineEdit::returnPressed, this, &Palette::pick);
        connect(table_, &QAbstractItemView::clicked, this, &Palette::pick);
        table_->setFocusPolicy(Qt::NoFocus);
        narrow();
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (const int key = event->key(); key != Qt::Key_Up && key != Qt::Key_Down)
            return QDialog::keyPressEvent(event);
        table_->selectRow(table_->currentIndex().row() + (event->key() == Qt::Key_Up ? -1 : 1));
    }

private:
    void narrow() {
        constexpr std::size_t most = 60;
        const QStringList words = query_->text().split(' ', Qt::SkipEmptyParts);
        std::vector<RowModel::Row> rows;
        for (std::size_t index = 0; index < items_.size() && rows.size() < most; ++index)
            if (std::ranges::all_of(words, [&](const QString& word) {
                    return items_[index].searched.contains(word, Qt::CaseInsensitive);
                }))
                rows.push_back({std::to_string(index), {items_[index].cell}});
        model_->setRows(std::move(rows));
        table_->startAfresh();
    }

    void pick() {
        if (!table_->currentIndex().isValid())
            return;
        const std::function<void()> work = items_.at(std::stoul(table_->currentKey())).work;
        accept();
        work();
    }

    std::vector<PaletteItem> items_;
    QLineEdit* query_ = named("Command", new QLineEdit);
    RowModel* model_ = new RowModel({"Command"});
    KeyedTable* table_ = named("Commands", new KeyedTable(model_));
};

} // namespace

void openPalette(QWidget& window, const QList<QAction*>& commands, const Session& session, const Lead& lead) {
    std::vector<PaletteItem> items;
    for (QAction* command : commands)
        if (command->isEnabled())
            items.push_back({{command->iconText().toStdString(),
                              command->shortcut().toString(QKeySequence::NativeText).toStdString()},
                             [command] { command->trigger(); }});
    if (const std::shared_ptr<const Status>& status = session.status()) {
        for (const LaneVerdict* verdict : status->troubleFirst()) {
            const std::string& id = verdict->lane->id();
            items.push_back({{verdict->lane->labelAt(status->times.asOf),
                              fmt::format("lane {} · {}", id,
                                          status->isKnown() ? reasonInWords(verdict->reason) : "not known")},
                             [lead, id] { lead(Subject::lane(id)); }});
        }
        std::set<std::string> labels;
        for (const auto& [premise, decision] : session.decisions())
            if (const std::string& label = decision->label; labels.insert(label).second)
                items.push_back({{label, "decision"}, [lead, label] { lead(Subject::decision(label)); }});
    }
    (new Palette(window, std::move(items)))->open();
}

} // namespace stillgreen::ui
