#include "ui/main_window.h"

#include "app/lanes/answers.h"
#include "app/present/page.h"
#include "app/present/readings.h"
#include "core/base/text.h"
#include "ui/pages/audit_page.h"
#include "ui/pages/compare_page.h"
#include "ui/pages/decisions_page.h"
#include "ui/pages/evidence_page.h"
#include "ui/pages/overview_page.h"
#include "ui/pages/welcome_page.h"
#include "ui/shell/menus.h"
#include "ui/shell/preferences.h"
#include "ui/shell/tray.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_box.h"

#include <QCoreApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QStackedWidget>
#include <QStatusBar>

namespace stillgreen::ui {
namespace {

QStringList localFilesOf(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile())
            paths << url.toLocalFile();
    return paths;
}

} // namespace

MainWindow::MainWindow(Session& session, Preferences& preferences)
    : session_(session), preferences_(preferences),
      sidebar_(new Sidebar(session, [this](PageId page) { showPage(page); })),
      banner_(named("Problem", new Banner)), lostBanner_(named("Lost evidence", new Banner)),
      pages_(new QStackedWidget), overview_(new OverviewPage(session, {[this](const std::string& id) {
                                                                           showPage(PageId::Evidence);
                                                                           evidence_->showRecord(id);
                                                                       },
                                                                       [this](const std::string& label) {
                                                                           showPage(PageId::Decisions);
                                                                           decisions_->showDecision(label);
                                                                       }})),
      evidence_(new EvidencePage(session)), compare_(new ComparePage(session)),
      decisions_(new DecisionsPage(session)), audit_(new AuditPage(session)),
      contents_(new OneLine(Type::Small, Tone::Muted)), readings_(named("Read as", new OneLine(Type::Small))),
      zone_(new OneLine(Type::Small, Tone::Muted)), tray_(new Tray(session, *this)) {
    const auto* menus = new Menus(*this, session, preferences);
    bar_ = new TopBar(session, menus->barActions);
    for (QWidget* page :
         std::array<QWidget*, 6>{overview_, evidence_, compare_, decisions_, audit_,
                                 new WelcomePage(session, menus->barActions.open, menus->openLedger)})
        pages_->addWidget(page);
    setCentralWidget(frame(
        "page",
        column({bar_, {row({sidebar_, rule(), {column({banner_, lostBanner_, {pages_, 1}}, 0), 1}}, 0), 1}},
               0)));
    statusBar()->setSizeGripEnabled(false);
    statusBar()->setContentsMargins(10, 0, 10, 0);
    statusBar()->addWidget(contents_);
    statusBar()->addWidget(readings_);
    readings_->hide();
    statusBar()->addPermanentWidget(zone_);
    connectSession();

    setWindowTitle("Stillgreen");
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setMinimumSize(smallest);
    if (!restoreGeometry(preferences.geometry()))
        resize(usual);
    tray_->setWanted(preferences.trayIcon());
    showPage(PageId::Welcome);
}

void MainWindow::connectSession() {
    constexpr int messageMilliseconds = 8000;
    connect(&session_, &Session::failed, this, &MainWindow::presentProblem);
    connect(&session_, &Session::done, this,
            [this](const std::string& what) { statusBar()->showMessage(shown(what), messageMilliseconds); });
    connect(&session_, &Session::compareRequested, this, [this] { pageOnceOpen_ = PageId::Compare; });
    connect(&session_, &Session::opened, this, [this] {
        banner_->hide();
        preferences_.remember(session_.origin());
        const bool onlyRecords =
            session_.timeline()->fleet->lanes.empty() &&
            (!session_.records().records.empty() || !session_.timeline()->workspace.hasLanes());
        const bool onlyDecisions = session_.timeline()->fleet->lanes.empty() && !session_.decisions().empty();
        showPage(std::exchange(pageOnceOpen_, std::nullopt)
                     .value_or(onlyRecords     ? PageId::Evidence
                               : onlyDecisions ? PageId::Decisions
                                               : PageId::Overview));
    });
    connect(&session_, &Session::changed, this, &MainWindow::present);
}

void MainWindow::presentProblem(const std::string& what, const Problem& problem) {
    banner_->present(what, problem);
    // The flags that settle an ambiguous time, for those who have no command line at hand.
    if (problem.lacks == Problem::Lack::Zone) {
        banner_->offer("They are in UTC", [this] { session_.retryWith(Zone(), {}); });
        if (const Result<Zone> local = Zone::local())
            banner_->offer("They are in local time", [this, zone = *local] { session_.retryWith(zone, {}); });
    } else if (problem.lacks == Problem::Lack::DateOrder) {
        banner_->offer("The day comes first", [this] { session_.retryWith({}, DateOrder::DayFirst); });
        banner_->offer("The month comes first", [this] { session_.retryWith({}, DateOrder::MonthFirst); });
    }
}

void MainWindow::presentReadings() {
    std::vector<std::string> titles;
    std::string account;
    std::size_t remarks = 0;
    for (const Reading& reading : *session_.timeline()->workspace.readings()) {
        if (!isWorthTelling(reading))
            continue;
        if (std::ranges::count(titles, reading.title) == 0)
            titles.emplace_back(reading.title);
        account += printable(readingInWords(reading)) + '\n';
        for (const auto& lines : {remarksOn(reading), reading.linesToPaste})
            for (const std::string& line : lines)
                account += "  " + printable(line) + '\n';
        remarks += remarksOn(reading).size();
    }
    readings_->present(titles.empty() ? ""
                                      : "Read as " + listed(titles) +
                                            (remarks > 0 ? " · " + counted(remarks, "note") : ""));
    readings_->setLink([this, account] { showText(*this, "How the files were read", account); });
}

void MainWindow::present() {
    const Status& status = *session_.status();
    const bool hasLanes = session_.timeline()->workspace.hasLanes();
    const Standing standing = session_.lost() ? Standing::Unverified : status.assessment.standing;
    // The title is seen from the task bar, where a replay's answer would pass for the present one.
    const bool isPresent = hasLanes && session_.moment() == Session::Moment::Now;
    setWindowTitle((isPresent ? qt(standingInWords(standing)) + " · " : "") +
                   shown(shortNameOf(status.source)) + " · Stillgreen");
    contents_->present(counted(status.assessment.lanes.size(), "lane") + " · " +
                       counted(session_.records().records.size(), "record"));
    zone_->present("Times in " + status.times.zone.name());
    presentReadings();
    if (session_.lost())
        lostBanner_->present("This can no longer be read. What is on show is how it last stood.",
                             *session_.lost());
    else
        lostBanner_->hide();
}

void MainWindow::open(const QStringList& paths) {
    std::vector<std::string> names;
    for (const QString& path : paths)
        names.push_back(path.toStdString());
    if (!names.empty())
        session_.open(Origin::ofPaths(std::move(names)));
}

void MainWindow::showPage(PageId page) {
    pages_->setCurrentIndex(static_cast<int>(session_.timeline() ? page : PageId::Welcome));
    pages_->currentWidget()->setFocus();
    sidebar_->setVisible(session_.timeline() != nullptr);
    sidebar_->setCurrent(page);
}

PageId MainWindow::page() const {
    return static_cast<PageId>(pages_->currentIndex());
}

void MainWindow::focusSearch() {
    if (page() == PageId::Overview)
        return overview_->focusFilter();
    showPage(PageId::Evidence);
    evidence_->focusQuery();
}

void MainWindow::focusInstant() {
    bar_->focusInstant();
}

void MainWindow::settle() {
    while (session_.busy() || evidence_->busy() || compare_->busy() || decisions_->busy() || audit_->busy())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // A change of text asks for a new layout, and that may ask for another.
    for (int round = 0; round < 3; ++round)
        QCoreApplication::processEvents();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localFilesOf(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    open(localFilesOf(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    preferences_.setGeometry(saveGeometry());
    QMainWindow::closeEvent(event);
}

} // namespace stillgreen::ui
