#include "ui/shell/menus.h"

#include "app/discovery/operations.h"
#include "app/lanes/operations.h"
#include "app/notify/operations.h"
#include "app/operation/client_operations.h"
#include "app/sources/operations.h"
#include "core/base/version.h"
#include "ui/dialogs/connection_dialogs.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/handover_dialog.h"
#include "ui/dialogs/palette.h"
#include "ui/dialogs/set_up.h"
#include "ui/main_window.h"
#include "ui/pages/overview_page.h"
#include "ui/shell/preferences.h"
#include "ui/shell/tray.h"
#include "ui/theme/style.h"
#include "ui/timeline/timeline_table.h"
#include "ui/widgets/layouts.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>

namespace stillgreen::ui {

Menus::Menus(MainWindow& window, Session& session, Preferences& preferences, LaneActions& lanes)
    : QObject(&window), window_(window), session_(session), preferences_(preferences) {
    buildFile(lanes);
    buildLanes(lanes);
    buildSetUp();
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
    commands_ << action;
    return action;
}

QAction* Menus::needing(Request request, QAction* action) {
    connect(&session_, &Session::changed, action,
            [this, action, request = std::move(request)] { action->setVisible(session_.may(request)); });
    return action;
}

void Menus::hideWhenEmpty(QMenu* menu) {
    connect(&session_, &Session::changed, menu, [menu] {
        menu->menuAction()->setVisible(std::ranges::any_of(
            menu->actions(), [](const QAction* each) { return each->isVisible() && !each->isSeparator(); }));
    });
}

void Menus::buildFile(const LaneActions& lanes) {
    QMenu* menu = window_.menuBar()->addMenu("&File");
    barActions.open = welcomeActions.openFiles =
        add(menu, "&Open…", {QKeySequence::Open}, Needs::Nothing,
            [this] { window_.open(QFileDialog::getOpenFileNames(&window_, "Open")); });
    add(menu, "Open &folder…", {{"Ctrl+Shift+O"}}, Needs::Nothing, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(&window_, "Open a folder of Markdown");
            !folder.isEmpty())
            window_.open({folder});
    });
    welcomeActions.openLedger =
        add(menu, "Open my &ledger", {{"Ctrl+L"}}, Needs::Nothing, [this] { session_.openOwnLedger(); });
    add(menu, "Open a &server…", {}, Needs::Nothing, [this] {
        window_.showPage(PageId::Welcome);
        window_.welcome().askForServer();
    });
    QMenu* recent = menu->addMenu("Open &recent");
    recent->setObjectName("Recent");
    connect(recent, &QMenu::aboutToShow, this, [=, this] { listRecent(recent); });
    menu->addSeparator();

    barActions.exportSnapshot = add(menu, "&Export snapshot…", {{"Ctrl+E"}, QKeySequence::Save}, Needs::Lanes,
                                    [this, &lanes] { askToExport(window_, session_, lanes.selected()); });
    barActions.copyReport =
        add(menu, "&Copy report", {{"Ctrl+Shift+C"}}, Needs::Lanes, [this] { copyReport(false); });
    add(menu, "Copy report as &Markdown", {{"Ctrl+Shift+M"}}, Needs::Lanes, [this] { copyReport(true); });
    barActions.handover =
        add(menu, "&Handover…", {{"Ctrl+H"}}, Needs::Lanes, [this] { showHandover(window_, session_); });
    add(menu, "Save &timeline as PNG…", {{"Ctrl+Shift+S"}}, Needs::Lanes, [this] { saveTimeline(); });
    menu->addSeparator();
    add(menu, "&Quit", {{"Ctrl+Q"}, {"Ctrl+W"}}, Needs::Nothing, [this] { window_.close(); });
}

void Menus::buildLanes(LaneActions& lanes) {
    QMenu* menu = window_.menuBar()->addMenu("&Lanes");
    menu->addAction(lanes.undo);
    menu->addSeparator();
    menu->addActions(lanes.all());
    commands_ << lanes.all() << lanes.undo;
    hideWhenEmpty(menu);
}

void Menus::buildSetUp() {
    QMenu* menu = window_.menuBar()->addMenu("&Set up");
    const auto offer = [&](const QString& text, void (*dialog)(QWidget&, Session&)) {
        return add(menu, text, {}, Needs::Nothing, [=, this] { dialog(window_, session_); });
    };
    needing(Request::of(Discover()), add(menu, "&Find this machine's jobs", {}, Needs::Nothing, [this] {
                window_.showPage(PageId::Welcome);
                window_.welcome().discover();
            }));
    welcomeActions.addLane = needing(Request::of(DeclareLane()), offer("Add a &lane…", addLane));
    // Files are read here, and the server is asked only to store their events.
    welcomeActions.importFiles = needing(
        Request::of(AppendEvents{{Run()}}), add(menu, "&Import…", {{"Ctrl+I"}}, Needs::Nothing, [this] {
            importFiles(window_, session_, QFileDialog::getOpenFileNames(&window_, "Import"));
        }));
    menu->addSeparator();
    welcomeActions.addSource = needing(Request::of(AddSource()), offer("Add a &source…", addSource));
    needing(Request::of(PollSources()), offer("&Poll the sources…", pollSources));
    welcomeActions.addChannel = needing(Request::of(AddChannel()), offer("Add a &channel…", addChannel));
    needing(Request::of(SetChannel()), add(menu, "&Edit or test the channels and sources", {}, Needs::Nothing,
                                           [this] { window_.showPage(PageId::Connections); }));
    hideWhenEmpty(menu);
}

void Menus::buildView() {
    QMenu* menu = window_.menuBar()->addMenu("&View");
    add(menu, "Zoom &in", {{"Ctrl++"}, {"Ctrl+="}}, Needs::Lanes,
        [this] { window_.overview().timeline().zoom(0.5); });
    add(menu, "Zoom &out", {{"Ctrl+-"}}, Needs::Lanes, [this] { window_.overview().timeline().zoom(2); });
    add(menu, "&Fit the timeline", {{"Ctrl+0"}}, Needs::Lanes,
        [this] { window_.overview().timeline().fit(); });
    for (const auto& [name, hours] : usualSpans)
        add(menu, QString("Show the last ") + name, {}, Needs::Lanes,
            [this, length = hours] { window_.overview().timeline().showLast(length); });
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
    barActions.palette = add(menu, "To a command, lane or decision…", {{"Ctrl+K"}}, Needs::Nothing, [this] {
        openPalette(window_, commands_, session_, [this](const Subject& subject) { window_.lead(subject); });
    });
    commands_.pop_back();
    barActions.back = menu->addAction("&Back", {"Alt+Left"}, this, [this] { window_.goBack(true); });
    barActions.forward = menu->addAction("For&ward", {"Alt+Right"}, this, [this] { window_.goBack(false); });
    menu->addSeparator();
    for (int page = 0; page < std::ssize(pageTitles); ++page)
        add(menu, pageTitles.at(page), {{"Ctrl+" + QString::number(page + 1)}}, Needs::Evidence,
            [=, this] { window_.showPage(static_cast<PageId>(page)); });
    add(menu, "&Find", {QKeySequence::Find}, Needs::Evidence, [this] { window_.focusSearch(); });
    menu->addSeparator();
    buildTime(menu);
}

void Menus::buildTime(QMenu* menu) {
    const auto returning = [this](void (Session::*go)()) {
        return [this, go] {
            (session_.*go)();
            window_.overview().timeline().bringCursorIntoView();
        };
    };
    add(menu, "Replay the &previous event", {{"Ctrl+Left"}}, Needs::Lanes,
        [this] { session_.stepToEvent(false); });
    add(menu, "Replay the ne&xt event", {{"Ctrl+Right"}}, Needs::Lanes,
        [this] { session_.stepToEvent(true); });
    add(menu, "Replay a &time…", {{"Ctrl+T"}}, Needs::Evidence, [this] { window_.focusInstant(); });
    endReplay = add(menu, "&End the replay", {{"Esc"}}, Needs::Evidence, returning(&Session::endReplay));
    connect(&session_, &Session::changed, endReplay,
            [this] { endReplay->setEnabled(session_.moment() == Session::Moment::Chosen); });
    barActions.now = add(menu, "&Now", {{"Ctrl+N"}}, Needs::Evidence, returning(&Session::showNow));
    barActions.resetTime =
        add(menu, "&Reset time", {{"Ctrl+R"}}, Needs::Evidence, returning(&Session::resetTime));
}

void Menus::buildHelp() {
    QMenu* menu = window_.menuBar()->addMenu("&Help");
    add(menu, "&Samples and first steps", {{"F1"}}, Needs::Nothing,
        [this] { window_.showPage(PageId::Welcome); });
    add(menu, "&Timeline keys", {}, Needs::Nothing, [this] {
        QMessageBox::about(&window_, "Timeline keys",
                           "Click a run, or Left, Right and Enter: open it\nDrag along the times, or "
                           "Ctrl+Left and Ctrl+Right: replay\nEsc: end the replay\n"
                           "Ctrl+wheel, or + and −: zoom\nDrag, or Shift with the wheel, Left or Right: "
                           "pan\nCtrl or Shift with a click: select several lanes");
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
    session_.act(
        [picture = window_.overview().timeline().picture(), path]() -> Result<std::string> {
            TRY(savePicture(picture, path));
            return "Saved the timeline to " + path;
        },
        "The timeline could not be saved.",
        [this](const std::string& sentence) { Q_EMIT session_.done(sentence); });
}

void Menus::useLocalTime(bool local) {
    preferences_.setLocalTime(local);
    const Result<Zone> zone = local ? Zone::local() : Zone();
    session_.setZone(zone.value_or(Zone()));
    const std::string failure = "Times are still shown in UTC.";
    if (zone)
        Q_EMIT session_.mended(failure);
    else
        Q_EMIT session_.failed(failure, zone.error());
}

} // namespace stillgreen::ui
