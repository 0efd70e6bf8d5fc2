#pragma once

#include "ui/pages/live_page.h"

class QLineEdit;
class QPushButton;

namespace stillgreen::ui {

class Label;
class OutputView;

/// What the window shows with nothing open: a team's server, this machine's jobs, the ways to connect others,
/// and the samples.
class WelcomePage : public LivePage {
public:
    struct Actions {
        QAction* openFiles;
        QAction* openLedger;
        QAction* addLane;
        QAction* addSource;
        QAction* addChannel;
        QAction* importFiles;
    };

    WelcomePage(const PageContext& context, const Actions& actions);

    /// Looks for jobs, below `root` if that is given, and offers what it finds. It changes nothing.
    void discover(std::string root = {});
    /// Puts the cursor in the field for a server's URL, or if `url` is given, in that for its token.
    void askForServer(const std::string& url = {});

    /// Answers a request for a ledger that has not been made yet, by saying what makes it.
    void sayThatLedgerIsAbsent();

protected:
    void refresh() override {}

private:
    QWidget* buildServerCard();
    QWidget* buildMachineCard();

    LatestJob discovering_;
    std::string root_;
    Label* noLedger_;
    Label* finding_;
    OutputView* found_;
    QPushButton* adopt_;
    QLineEdit* url_;
    QLineEdit* token_;
};

} // namespace stillgreen::ui
