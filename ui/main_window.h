#pragma once

#include "ui/shell/sidebar.h"

#include <QMainWindow>

class QStackedWidget;

namespace stillgreen::ui {

class AuditPage;
class Banner;
class ComparePage;
class DecisionsPage;
class EvidencePage;
class Label;
class OverviewPage;
class Preferences;
class TopBar;
class Tray;

/// Puts the pages and the shell around them together. The session and preferences must outlive it.
class MainWindow : public QMainWindow {
public:
    static constexpr QSize smallest{1024, 640};
    static constexpr QSize usual{1440, 880};

    MainWindow(Session& session, Preferences& preferences);

    void open(const QStringList& paths);
    void showPage(PageId page);
    PageId page() const;
    void focusSearch();
    void focusInstant();

    OverviewPage& overview() { return *overview_; }
    EvidencePage& evidence() { return *evidence_; }
    Tray& tray() { return *tray_; }

    /// Runs the event loop until no background work is left. For screenshots, tests and the benchmark.
    void settle();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void connectSession();
    void present();
    void presentProblem(const std::string& what, const Problem& problem);
    void presentReadings();

    Session& session_;
    Preferences& preferences_;
    TopBar* bar_ = nullptr;
    Sidebar* sidebar_;
    Banner* banner_;
    Banner* lostBanner_;
    QStackedWidget* pages_;
    OverviewPage* overview_;
    EvidencePage* evidence_;
    ComparePage* compare_;
    DecisionsPage* decisions_;
    AuditPage* audit_;
    Label* contents_;
    Label* readings_;
    Label* zone_;
    Tray* tray_;
    std::optional<PageId> pageOnceOpen_;
};

} // namespace stillgreen::ui
