#include "ui/shell/menus.h"

#include "core/base/version.h"
#include "ui/main_window.h"
#include "ui/pages/overview_page.h"
#include "ui/pictures.h"
#include "ui/shell/preferences.h"
#include "ui/shell/tray.h"
#include "ui/theme/style.h"
#include "ui/timeline/timeline_table.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>

namespace stillgreen::ui {

Menus::Menus(MainWindow& window, Session& session, Preferences& preferences)
    : QObject(&window), window_(window), session_(session), preferences_(preferences) {
    buildFile();
    buildView();
    buildGo();
    buildHelp();
}

QAction* Menus::add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, Needs needs,
                    std::function<void()> work) {
    QAction* action = menu->addAction(text, this, std::move(work));
    action->setObjectName(QString(text).remove('&'));
    action->setShortcuts(keys);
    action->setEnabled(needs == Needs::Nothing);
    connect(&session_, &Session::opened, action, [=, this] {
        action->setEnabled(needs != Needs::Lanes || session_.timeline()->workspace.hasLanes());
    });
    return action;
}

void Menus::buildFile() {
    QMenu* menu = window_.menuBar()->addMenu("&File");
    barActions.open = add(menu, "&Open…", {QKeySequence::Open}, Needs::Nothing,
                          [this] { window_.open(QFileDialog::getOpenFileNames(&window_, "Open")); });
    add(menu, "Open &folder…", {{"Ctrl+Shift+O"}}, Needs::Nothing, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(&window_, "Open a folder of Markdown");
            !folder.isEmpty())
            window_.open({folder});
    });
    openLedger = add(menu, "Open my &ledger", {{"Ctrl+L"}}, Needs::Nothing, [this] {
        session_.open({Origin::Kind::Ledger, {Ledger().location()}});
    });
    QMenu* recent = menu->addMenu("Open &recent");
    recent->setObjectName("Recent");
    connect(recent, &QMenu::aboutToShow, this, [=, this] { listRecent(recent); });
    menu->addSeparator();

    barActions.exportSnapshot =
        add(menu, "&Export snapshot…", {{"Ctrl+E"}, QKeySequence::Save}, Needs::Lanes, [this] {
            if (const QString path = QFileDialog::getSaveFileName(
                    &window_, "Export the snapshot at this instant", "snapshot.json", "Snapshots (*.json)");
                !path.isEmpty())
                session_.exportTo(path.toStdString());
        });
    barActions.copyReport =
        add(menu, "&Copy report", {{"Ctrl+Shift+C"}}, Needs::Lanes, [this] { copyReport(false); });
    add(menu, "Copy report as &Markdown", {{"Ctrl+Shift+M"}}, Needs::Lanes, [this] { copyReport(true); });
    add(menu, "Save &timeline as PNG…", {{"Ctrl+Shift+S"}}, Needs::Lanes, [this] { saveTimeline(); });
    menu->addSeparator();
    add(menu, "&Quit", {{"Ctrl+Q"}, {"Ctrl+W"}}, Needs::Nothing, [this] { window_.close(); });
}

void Menus::buildView() {
    QMenu* menu = window_.menuBar()->addMenu("&View");
    add(menu, "Zoom &in", {{"Ctrl++"}, {"Ctrl+="}}, Needs::Lanes,
        [this] { window_.overview().timeline().zoom(0.5); });
    add(menu, "Zoom &out", {{"Ctrl+-"}}, Needs::Lanes, [this] { window_.overview().timeline().zoom(2); });
    add(menu, "&Fit the timeline", {{"Ctrl+0"}}, Needs::Lanes,
        [this] { window_.overview().timeline().fit(); });
    menu->addSeparator();

    const auto addSwitch = [&](const QString& text, const QList<QKeySequence>& keys, bool on,
                               std::function<void(bool)> work) {
        QAction* action = add(menu, text, keys, Needs::Nothing, [] {});
        action->setCheckable(true);
        action->setChecked(on);
        connect(action, &QAction::toggled, this, std::move(work));
    };
    addSwitch("&Local time", {{"Ctrl+U"}}, preferences_.localTime(), [this](bool on) { useLocalTime(on); });
    addSwitch("&Dark theme", {{"Ctrl+Shift+D"}}, currentTheme() == Theme::Dark, [this](bool on) {
        preferences_.setTheme(on ? Theme::Dark : Theme::Light);
        applyTheme(*preferences_.theme());
    });
    addSwitch("&Tray icon", {}, preferences_.trayIcon(), [this](bool on) {
        preferences_.setTrayIcon(on);
        window_.tray().setWanted(on);
        if (on && !QSystemTrayIcon::isSystemTrayAvailable())
            Q_EMIT session_.done("This desktop has no tray to show the icon in.");
    });
    if (preferences_.localTime())
        useLocalTime(true);
}

void Menus::buildGo() {
    QMenu* menu = window_.menuBar()->addMenu("&Go");
    for (int page = 0; page < std::ssize(pageTitles); ++page)
        add(menu, QString("&") + pageTitles.at(page), {{"Ctrl+" + QString::number(page + 1)}},
            Needs::Evidence, [=, this] { window_.showPage(static_cast<PageId>(page)); });
    add(menu, "&Find", {QKeySequence::Find}, Needs::Evidence, [this] { window_.focusSearch(); });
    menu->addSeparator();
    add(menu, "&Previous event", {{"Alt+Left"}}, Needs::Lanes, [this] { session_.stepToEvent(false); });
    add(menu, "Ne&xt event", {{"Alt+Right"}}, Needs::Lanes, [this] { session_.stepToEvent(true); });
    add(menu, "To a &time…", {{"Ctrl+T"}}, Needs::Evidence, [this] { window_.focusInstant(); });
    barActions.now = add(menu, "&Now", {{"Ctrl+N"}}, Needs::Evidence, [this] { session_.showNow(); });
    barActions.resetTime =
        add(menu, "&Reset time", {{"Ctrl+R"}}, Needs::Evidence, [this] { session_.resetTime(); });
}

void Menus::buildHelp() {
    QMenu* menu = window_.menuBar()->addMenu("&Help");
    add(menu, "&Samples and first steps", {{"F1"}}, Needs::Nothing,
        [this] { window_.showPage(PageId::Welcome); });
    add(menu, "&Timeline keys", {}, Needs::Nothing, [this] {
        QMessageBox::about(&window_, "Timeline keys",
                           "Drag, or Left and Right: replay another instant\nCtrl+wheel, or + and −: zoom\n"
                           "Shift with a drag, the wheel, Left or Right: pan\nUp and Down: select a lane");
    });
    add(menu, "&About Stillgreen", {}, Needs::Nothing, [this] {
        QMessageBox::about(&window_, "About Stillgreen",
                           "Stillgreen " + qt(version()) +
                               "\nIt says what the evidence supports at an instant, and why.");
    });
}

void Menus::listRecent(QMenu* menu) {
    menu->clear();
    for (const QStringList& paths : preferences_.recent())
        menu->addAction(shown(paths.join(", ").toStdString()).replace('&', "&&"), this,
                        [=, this] { window_.open(paths); });
    if (menu->isEmpty())
        menu->addAction("Nothing yet")->setEnabled(false);
}

void Menus::copyReport(bool markdown) {
    session_.makeReport(markdown, [this](const std::string& text) {
        QGuiApplication::clipboard()->setText(qt(text));
        Q_EMIT session_.done("Copied the report.");
    });
}

void Menus::saveTimeline() {
    const std::string path =
        QFileDialog::getSaveFileName(&window_, "Save the timeline", "timeline.png", "Pictures (*.png)")
            .toStdString();
    if (path.empty())
        return;
    if (const Result<void> saved = savePicture(window_.overview().timeline().picture(), path))
        Q_EMIT session_.done("Saved the timeline to " + path);
    else
        Q_EMIT session_.failed("The timeline could not be saved.", saved.error());
}

void Menus::useLocalTime(bool local) {
    preferences_.setLocalTime(local);
    const Result<Zone> zone = local ? Zone::local() : Zone();
    session_.setZone(zone.value_or(Zone()));
    if (!zone)
        Q_EMIT session_.failed("Times are still shown in UTC.", zone.error());
}

} // namespace stillgreen::ui
