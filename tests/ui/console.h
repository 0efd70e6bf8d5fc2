#pragma once

#include "tests/support/sandbox.h"
#include "ui/main_window.h"
#include "ui/models/roles.h"
#include "ui/shell/preferences.h"
#include "ui/text.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTest>

namespace stillgreen::ui {

/// Drives the real window with keys and clicks, and reads it as a user would.
struct Console : testing::Test {
    Sandbox box;
    Preferences preferences{qt(box.path("console.ini"))};
    Session session;
    MainWindow window{session, preferences};

    void SetUp() override {
        window.show();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
        for (QTableView* table : window.findChildren<QTableView*>())
            new QAbstractItemModelTester(table->model(),
                                         QAbstractItemModelTester::FailureReportingMode::Fatal, table);
    }

    template <class Widget = QWidget>
    Widget& find(const char* name) {
        for (auto* widget : window.findChildren<Widget*>(name))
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

    std::string keysIn(const char* table) {
        const QAbstractItemModel& model = *find<QTableView>(table).model();
        QStringList keys;
        for (int row = 0; row < model.rowCount(); ++row)
            keys << model.index(row, 0).data(KeyRole).toString();
        return keys.join(' ').trimmed().toStdString();
    }

    void open(const std::string& path) {
        window.open({qt(path)});
        window.settle();
    }

    void click(const char* name) {
        QTest::mouseClick(&find(name), Qt::LeftButton);
        window.settle();
    }

    void press(const char* keys) {
        QTest::keySequence(QApplication::focusWidget(), QKeySequence(keys));
        window.settle();
    }

    void type(const char* text) {
        QTest::keyClicks(QApplication::focusWidget(), text);
        window.settle();
    }

    /// Types `path` into the file dialog that `keys` open.
    void answerDialog(const char* keys, const std::string& path) {
        QTimer::singleShot(0, &window, [&path] {
            auto* field = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
            field->setText(qt(path));
            QTest::keyClick(field, Qt::Key_Return);
        });
        press(keys);
        window.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
    }

    bool becomes(const std::string& answer) {
        return QTest::qWaitFor([&] { return label("Governed answer") == answer; }, 30'000);
    }

    void openLedger(const std::string& script) {
        ASSERT_EQ(box.shell("set -e; export STILLGREEN_DB=l.db; " + script).status, 0);
        open(box.path("l.db"));
    }
};

} // namespace stillgreen::ui
