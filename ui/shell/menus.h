#pragma once

#include "ui/pages/welcome_page.h"
#include "ui/shell/top_bar.h"

class QMenu;

namespace stillgreen::ui {

class MainWindow;
class Preferences;

/// Every command of the window, with its menu entry and its shortcut.
class Menus : public QObject {
public:
    Menus(MainWindow& window, Session& session, Preferences& preferences, LaneActions& lanes);

    TopBar::Actions barActions{};
    WelcomePage::Actions welcomeActions{};
    QAction* endReplay = nullptr;

private:
    enum class Needs { Nothing, Evidence, Lanes };

    QAction* add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, Needs needs,
                 std::function<void()> work);
    /// Hides `action` while the server on show would refuse `request`. Returns the action.
    QAction* needing(Request request, QAction* action);
    /// Hides `menu` while all of its actions are hidden. Call it after `needing`.
    void hideWhenEmpty(QMenu* menu);
    void buildFile(const LaneActions& lanes);
    void buildLanes(LaneActions& lanes);
    void buildSetUp();
    void buildView();
    void buildGo();
    void buildTime(QMenu* menu);
    void buildHelp();
    void listRecent(QMenu* menu);
    void copyReport(bool markdown);
    void saveTimeline();
    void useLocalTime(bool local);

    MainWindow& window_;
    Session& session_;
    Preferences& preferences_;
    QList<QAction*> commands_; ///< The actions that the command palette lists.
};

} // namespace stillgreen::ui
