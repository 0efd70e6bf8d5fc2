#pragma once

#include "ui/pages/live_page.h"
#include "ui/shell/last_look.h"
#include "ui/shell/sidebar.h"

#include <QMainWindow>

class QStackedWidget;

namespace stillgreen::ui {

class Banner;
class EvidencePage;
class LanePage;
class Menus;
class OverviewPage;
class Preferences;
class ReplayVeil;
class StatusLine;
class TopBar;
class Tray;
class WelcomePage;

/// The console is a view of one Session (session.h), which holds the open evidence and the instant on show.
/// Each page (pages/) redraws from the session, and asks for changes through requests.h. Slow work runs on
/// worker threads (jobs.h), and widgets are used only on the GUI thread.
///
/// MainWindow assembles the pages and the menus and bars around them (shell/). The session and the
/// preferences must outlive it.
class MainWindow : public QMainWindow {
public:
    /// The minimum size, which fits a 1080p screen at scale factor 2, with a panel and a title bar.
    static constexpr QSize smallest{900, 480};
    static constexpr QSize usual{1440, 880};

    MainWindow(Session& session, Preferences& preferences);

    /// Shrinks the window if it is larger than the screen.
    void fitScreen();
    void open(const QStringList& paths);
    void showPage(PageId page);
    PageId page() const;
    /// Follows a link: shows `subject` on the page for its kind.
    void lead(const Subject& subject);
    /// Goes one step back in the navigation history, or forward if `backwards` is false.
    void goBack(bool backwards);
    void focusSearch();
    void focusInstant();

    OverviewPage& overview() const;
    LanePage& lane() const;
    EvidencePage& evidence() const;
    WelcomePage& welcome() const;
    StatusLine& statusLine() { return *statusLine_; }
    Tray& tray() { return *tray_; }

    /// Runs the event loop until no background work is left. For screenshots, tests and the benchmark.
    static void settle();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    struct Place {
        PageId page = PageId::Welcome;
        Subject subject;

        bool operator==(const Place&) const = default;
    };

    LivePage& pageAt(PageId page) const;
    Place here() const;
    void visit(const Place& place);
    void arriveAt(const Place& place);
    void connectSession();
    bool mayQuit();
    void present();
    void presentServiceTroubles(const std::vector<std::string>& troubles);
    void offerToTypeToken(Banner& banner, const std::string& url);
    void presentProblem(const std::string& what, const Problem& problem);

    Session& session_;
    Preferences& preferences_;
    ReplayVeil* veil_;
    Inbox inbox_;
    LastLook lastLook_;
    LaneActions* actions_;
    Menus* menus_ = nullptr;
    TopBar* bar_ = nullptr;
    Sidebar* sidebar_;
    Banner* banner_;
    Banner* lostBanner_;
    Banner* serviceBanner_;
    QStackedWidget* pages_;
    StatusLine* statusLine_;
    Tray* tray_;
    std::optional<PageId> pageOnceOpen_;
    std::vector<Place> behind_;
    std::vector<Place> ahead_;
};

/// Saves a picture of the window, or of a part of it, as a PNG. The file is replaced whole or not at all.
[[nodiscard]] Result<void> savePicture(const QImage& picture, const std::string& path);

} // namespace stillgreen::ui
