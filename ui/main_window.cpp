#include "ui/main_window.h"

#include "app/present/answers.h"
#include "core/base/files.h"
#include "ui/dialogs/encoding_dialog.h"
#include "ui/pages/audit_page.h"
#include "ui/pages/compare_page.h"
#include "ui/pages/connections_page.h"
#include "ui/pages/dashboards_page.h"
#include "ui/pages/decisions_page.h"
#include "ui/pages/evidence_page.h"
#include "ui/pages/incidents_page.h"
#include "ui/pages/lane_page.h"
#include "ui/pages/overview_page.h"
#include "ui/pages/welcome_page.h"
#include "ui/shell/menus.h"
#include "ui/shell/preferences.h"
#include "ui/shell/replay.h"
#include "ui/shell/status_line.h"
#include "ui/shell/tray.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QDropEvent>
#include <QGuiApplication>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QStackedWidget>

namespace stillgreen::ui {
namespace {

QStringList localFilesOf(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile())
            paths << url.toLocalFile();
    return paths;
}

/// The page on which newly opened evidence has the most to show.
PageId firstPageFor(const Session& session) {
    if (!session.timeline()->fleet->lanes.empty())
        return PageId::Overview;
    if (!session.records().records.empty() || !session.timeline()->workspace.hasLanes())
        return PageId::Evidence;
    return session.decisions().empty() ? PageId::Overview : PageId::Decisions;
}

} // namespace

MainWindow::MainWindow(Session& session, Preferences& preferences)
    : session_(session), preferences_(preferences), veil_(new ReplayVeil(session, *this)), inbox_(session),
      lastLook_(session, inbox_, preferences), actions_(new LaneActions(*this, session, inbox_)),
      sidebar_(new Sidebar(session, inbox_, [this](PageId page) { showPage(page); })),
      banner_(named("Problem", new Banner)), lostBanner_(named("Lost evidence", new Banner)),
      serviceBanner_(named("Service's trouble", new Banner)), pages_(new QStackedWidget),
      statusLine_(new StatusLine(session, actions_->undo)), tray_(new Tray(session, inbox_, *this)) {
    menus_ = new Menus(*this, session, preferences, *actions_);
    bar_ = new TopBar(session, menus_->barActions);
    const PageContext context{session, inbox_, *actions_, [this](const Subject& subject) { lead(subject); },
                              [this] { lastLook_.markAllSeen(); }};
    for (LivePage* page : std::array<LivePage*, allNames<PageId>.size()>{
             new OverviewPage(context), new IncidentsPage(context), new LanePage(context),
             new EvidencePage(context), new DecisionsPage(context), new AuditPage(context),
             new ComparePage(context), new DashboardsPage(context), new ConnectionsPage(context),
             new WelcomePage(context, menus_->welcomeActions)})
        pages_->addWidget(page);
    setCentralWidget(frame(
        "page",
        column(
            {bar_,
             new ReplayBar(session, menus_->endReplay),
             {row({sidebar_, rule(), {column({banner_, lostBanner_, serviceBanner_, {pages_, 1}}, 0), 1}}, 0),
              1}},
            0)));
    setStatusBar(statusLine_);

    connectSession();
    setWindowTitle("Stillgreen");
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setMinimumSize(smallest);
    if (!restoreGeometry(preferences.geometry()))
        resize(usual);
    tray_->setWanted(preferences.trayIcon());
    arriveAt({});
}

void MainWindow::fitScreen() {
    constexpr QSize titleBar(0, 32);
    resize(size().boundedTo(screen()->availableSize() - titleBar));
}

void MainWindow::connectSession() {
    connect(&session_, &Session::failed, this, &MainWindow::presentProblem);
    connect(&session_, &Session::mended, banner_, &Banner::withdraw);
    statusLine_->onTroubles = [this](const std::vector<std::string>& troubles) {
        presentServiceTroubles(troubles);
    };
    connect(&session_, &Session::ownLedgerAbsent, this, [this] {
        banner_->hide();
        showPage(PageId::Welcome);
        welcome().sayThatLedgerIsAbsent();
    });
    connect(&session_, &Session::tokenRefused, this,
            [this](const std::string& url) { offerToTypeToken(*banner_, url); });
    connect(&session_, &Session::compareRequested, this, [this] { pageOnceOpen_ = PageId::Compare; });
    connect(&session_, &Session::opened, this, [this] {
        banner_->hide();
        preferences_.remember(session_.origin());
        behind_.clear();
        ahead_.clear();
        arriveAt({std::exchange(pageOnceOpen_, std::nullopt).value_or(firstPageFor(session_))});
    });
    connect(&session_, &Session::changed, this, &MainWindow::present);
}

void MainWindow::presentProblem(const std::string& what, const Problem& problem) {
    banner_->present(what, problem);
    // These buttons settle ambiguous input, as the command line's flags would.
    const auto offerZone = [this](const char* text, const Zone& zone) {
        banner_->offer(
            text, [this, zone] { session_.retryWith([&](ReadOptions& options) { options.zone = zone; }); });
    };
    const auto offerOrder = [this](const char* text, DateOrder order) {
        banner_->offer(text, [this, order] {
            session_.retryWith([&](ReadOptions& options) { options.dateOrder = order; });
        });
    };
    if (problem.lacks == Problem::Lack::Zone) {
        offerZone("They are in UTC", Zone());
        if (const Result<Zone> local = Zone::local())
            offerZone("They are in local time", *local);
    } else if (problem.lacks == Problem::Lack::DateOrder) {
        offerOrder("The day comes first", DateOrder::DayFirst);
        offerOrder("The month comes first", DateOrder::MonthFirst);
    } else if (problem.lacks == Problem::Lack::Encoding && !session_.refused().names.empty()) {
        banner_->offer("Choose its encoding…", [this] { askForEncoding(*this, session_); });
    }
}

void MainWindow::presentServiceTroubles(const std::vector<std::string>& troubles) {
    constexpr std::size_t mostShown = 3;
    if (troubles.empty())
        return serviceBanner_->hide();
    std::vector<std::string> lines = troubles;
    lines.resize(std::min(lines.size(), mostShown));
    if (troubles.size() > mostShown)
        lines.push_back("And " + std::to_string(troubles.size() - mostShown) + " more.");
    serviceBanner_->presentLines("Polling or sending needs attention.", lines);
    serviceBanner_->offer("Show the channels and sources", [this] { showPage(PageId::Connections); });
}

void MainWindow::offerToTypeToken(Banner& banner, const std::string& url) {
    banner.offer("Type a token", [this, url] {
        showPage(PageId::Welcome);
        welcome().askForServer(url);
    });
}

void MainWindow::present() {
    // The title is seen from the task bar, so it gives the present answer or none.
    const bool isPresent = session_.timeline()->workspace.hasLanes() && session_.followsClock();
    setWindowTitle((isPresent ? qt(standingInWords(session_.presentAnswers().standing)) + " · " : "") +
                   shown(shortNameOf(session_.name())) + " · Stillgreen");
    if (!session_.lost())
        return lostBanner_->hide();
    lostBanner_->present("This can no longer be read. What is on show is how it last stood.",
                         *session_.lost());
    if (session_.showsServer() && session_.lost()->code == ProblemCode::Forbidden)
        offerToTypeToken(*lostBanner_, session_.origin().names.front());
}

void MainWindow::open(const QStringList& paths) {
    std::vector<std::string> names;
    for (const QString& path : paths)
        names.push_back(path.toStdString());
    if (!names.empty())
        session_.open(Origin::ofPaths(std::move(names)));
}

LivePage& MainWindow::pageAt(PageId page) const {
    return *static_cast<LivePage*>(pages_->widget(static_cast<int>(page)));
}

OverviewPage& MainWindow::overview() const {
    return static_cast<OverviewPage&>(pageAt(PageId::Overview));
}

LanePage& MainWindow::lane() const {
    return static_cast<LanePage&>(pageAt(PageId::Lane));
}

EvidencePage& MainWindow::evidence() const {
    return static_cast<EvidencePage&>(pageAt(PageId::Evidence));
}

WelcomePage& MainWindow::welcome() const {
    return static_cast<WelcomePage&>(pageAt(PageId::Welcome));
}

PageId MainWindow::page() const {
    return static_cast<PageId>(pages_->currentIndex());
}

MainWindow::Place MainWindow::here() const {
    return {page(), pageAt(page()).subject()};
}

void MainWindow::showPage(PageId page) {
    // The lane page takes up the lane that was being looked at.
    const Subject last = here().subject;
    const bool isOfLane = last.kind == Subject::Kind::Lane || last.kind == Subject::Kind::Incident;
    visit({page, page == PageId::Lane && isOfLane ? Subject::lane(last.id) : Subject()});
}

void MainWindow::lead(const Subject& subject) {
    constexpr std::array pages{PageId::Overview, PageId::Lane,      PageId::Lane,
                               PageId::Evidence, PageId::Incidents, PageId::Decisions};
    if (subject)
        visit({pages.at(static_cast<std::size_t>(subject.kind)), subject});
}

void MainWindow::visit(const Place& place) {
    constexpr std::size_t mostRemembered = 100;
    if (place.page != page() || (place.subject && place != here())) {
        if (behind_.size() == mostRemembered)
            behind_.erase(behind_.begin());
        behind_.push_back(here());
        ahead_.clear();
    }
    arriveAt(place);
}

void MainWindow::goBack(bool backwards) {
    auto [from, to] = backwards ? std::tie(behind_, ahead_) : std::tie(ahead_, behind_);
    const Place place = from.back();
    from.pop_back();
    to.push_back(here());
    arriveAt(place);
}

void MainWindow::arriveAt(const Place& place) {
    const PageId shownPage =
        session_.timeline() || !pageAt(place.page).needsEvidence() ? place.page : PageId::Welcome;
    if (shownPage != page())
        actions_->setLanes({});
    if (place.subject)
        pageAt(shownPage).reveal(place.subject);
    pages_->setCurrentIndex(static_cast<int>(shownPage));
    pages_->currentWidget()->setFocus();
    sidebar_->setVisible(session_.timeline() != nullptr);
    sidebar_->setCurrent(shownPage);
    menus_->barActions.back->setEnabled(!behind_.empty());
    menus_->barActions.forward->setEnabled(!ahead_.empty());
}

void MainWindow::focusSearch() {
    if (pageAt(page()).focusSearch())
        return;
    showPage(PageId::Evidence);
    evidence().focusSearch();
}

void MainWindow::focusInstant() {
    bar_->focusInstant();
}

void MainWindow::settle() {
    // A change of text asks for a new layout, and that may ask for another, or for more work.
    for (int calmRounds = 0; calmRounds < 3; calmRounds = LatestJob::anyBusy() ? 0 : calmRounds + 1)
        QCoreApplication::processEvents(
            QEventLoop::ProcessEventsFlags().setFlag(QEventLoop::WaitForMoreEvents, LatestJob::anyBusy()));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localFilesOf(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    open(localFilesOf(*event));
}

/// Asks first if quitting would leave a channel with no sender.
bool MainWindow::mayQuit() {
    const std::vector<std::string> channels = statusLine_->channelsSentOnlyHere();
    // A dialog would block the desktop's logout.
    if (channels.empty() || qGuiApp->isSavingSession())
        return true;
    QMessageBox question(QMessageBox::NoIcon, "Quit Stillgreen",
                         qt("This console is the only sender to " + printable(listed(channels)) + '.'),
                         QMessageBox::NoButton, this);
    question.setTextFormat(Qt::PlainText);
    question.setInformativeText(
        "If it quits, nobody hears of an incident there until it is open again. A server "
        "with the same channels would take over.");
    const QPushButton* quit =
        named("Quit anyway", question.addButton("Quit anyway", QMessageBox::DestructiveRole));
    question.setDefaultButton(
        named("Keep sending", question.addButton("Keep sending", QMessageBox::RejectRole)));
    question.exec();
    return question.clickedButton() == quit;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!mayQuit()) {
        event->ignore();
        return;
    }
    preferences_.setGeometry(saveGeometry());
    QMainWindow::closeEvent(event);
}

Result<void> savePicture(const QImage& picture, const std::string& path) {
    QBuffer png;
    picture.save(&png, "PNG");
    return replaceFile(path, png.data().toStdString());
}

} // namespace stillgreen::ui
