#pragma once

#include "tests/support/sandbox.h"
#include "ui/main_window.h"
#include "ui/models/roles.h"
#include "ui/shell/preferences.h"
#include "ui/text.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTableView>
#include <QTest>

namespace stillgreen::ui {

/// Drives the real window with keys and clicks, and reads it as a user would.
struct Console : testing::Test {
    Sandbox box;
    Preferences preferences{qt(box.path("console.ini"))};
    Session session{{}, box.path("l.db")};
    MainWindow window{session, preferences};

    void SetUp() override {
        qputenv("HOME", box.path().c_str());
        for (const char* folder : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
            qunsetenv(folder);
        box.environment["STILLGREEN_DB"] = box.path("l.db");
        window.show();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
        for (QTableView* table : window.findChildren<QTableView*>())
            new QAbstractItemModelTester(table->model(),
                                         QAbstractItemModelTester::FailureReportingMode::Fatal, table);
    }

    template <class Widget = QWidget>
    Widget& find(const char* name) {
        const QWidget* top =
            QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : &window;
        for (auto* widget : top->findChildren<Widget*>(name))
            if (widget->isVisible())
                return *widget;
        throw std::runtime_error(std::string("nothing visible is called ") + name);
    }

    /// Every visible label below `widget`, a line each.
    static std::string textIn(const QWidget& widget) {
        std::string text;
        for (const QLabel* label : widget.findChildren<QLabel*>())
            if (label->isVisible())
                text += label->text().remove(QChar(0x200B)).toStdString() + '\n';
        return text;
    }

    std::string label(const char* name) { return find<QLabel>(name).text().toStdString(); }

    /// The keys of a table's rows, without the dashboards'.
    std::string keysIn(const char* table) {
        const QAbstractItemModel& model = *find<QTableView>(table).model();
        QStringList keys;
        for (int row = 0; row < model.rowCount(); ++row)
            if (const QString key = model.index(row, 0).data(KeyRole).toString(); !key.startsWith('\t'))
                keys << key;
        return keys.join(' ').trimmed().toStdString();
    }

    void open(const std::string& path) {
        window.open({qt(path)});
        MainWindow::settle();
    }

    void click(const char* name) {
        QTest::mouseClick(&find(name), Qt::LeftButton);
        MainWindow::settle();
        activate();
    }

    void press(const char* keys) {
        QTest::keySequence(QApplication::focusWidget(), QKeySequence(keys));
        MainWindow::settle();
        activate();
    }

    void type(const char* text) {
        QTest::keyClicks(QApplication::focusWidget(), text);
        MainWindow::settle();
    }

    /// Types `path` into the file dialog that `keys` open.
    void answerDialog(const char* keys, const std::string& path) {
        QTimer::singleShot(0, &window, [&path] {
            auto* field = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
            field->setText(qt(path));
            QTest::keyClick(field, Qt::Key_Return);
        });
        press(keys);
    }

    bool becomes(const std::string& answer) {
        return soon([&] { return label("Governed answer") == answer; });
    }

    /// Looks again as the event loop turns, for up to half a minute.
    template <class Condition>
    static bool soon(Condition condition) {
        return QTest::qWaitFor(condition, 30'000);
    }

    void openSample() {
        session.open({Origin::Kind::Sample, {"fleet"}});
        MainWindow::settle();
    }

    /// Gives the keyboard to the dialog that is open, or else to the window.
    void activate() {
        QWidget* top =
            QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : &window;
        // A window counts as active also while a dialog of its own has the keyboard, so that is not what is
        // asked.
        ASSERT_TRUE(soon([top] {
            top->activateWindow();
            return QApplication::activeWindow() == top && QApplication::focusWidget() != nullptr;
        }));
    }

    void fill(const char* field, const std::string& text) {
        find<QLineEdit>(field).setText(qt(text));
        MainWindow::settle();
    }

    void choose(const char* list, const char* item) {
        auto& choices = find<QComboBox>(list);
        choices.setCurrentText(item);
        Q_EMIT choices.activated(choices.currentIndex());
        MainWindow::settle();
    }

    /// Through the palette.
    void command(const char* words) {
        press("Ctrl+K");
        type(words);
        press("Return");
    }

    std::string plainText(const char* name) { return find<QPlainTextEdit>(name).toPlainText().toStdString(); }

    /// What a cell says, and beneath it after a bar if it has a second line.
    std::string cell(const char* table, const std::string& key, int column) {
        const QAbstractItemModel& model = *find<QTableView>(table).model();
        const QModelIndex index = model.match(model.index(0, 0), KeyRole, qt(key), 1, Qt::MatchExactly)
                                      .value(0)
                                      .siblingAtColumn(column);
        const QString detail = index.data(DetailRole).toString();
        return (index.data().toString() + (detail.isEmpty() ? "" : " | " + detail)).toStdString();
    }

    /// Follows the link below `parent` whose text begins so.
    void follow(const char* parent, const char* text) {
        for (QLabel* each : find(parent).findChildren<QLabel*>()) {
            if (each->isVisible() && each->focusPolicy() != Qt::NoFocus && each->text().startsWith(text)) {
                QTest::mouseClick(each, Qt::LeftButton);
                return MainWindow::settle();
            }
        }
        FAIL() << "no link begins with " << text;
    }

    /// Clicks the heading of a column.
    void sortBy(const char* table, int column) {
        QHeaderView& header = *find<QTableView>(table).horizontalHeader();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                          {header.sectionViewportPosition(column) + 20, 8});
        MainWindow::settle();
    }

    void openLedger(const std::string& script) {
        ASSERT_EQ(box.shell("set -e; " + script).status, 0);
        open(box.path("l.db"));
    }
};

} // namespace stillgreen::ui
