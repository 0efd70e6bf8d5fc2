#pragma once

#include "ui/pages/advice_lookup.h"
#include "ui/widgets/chain_view.h"

class QPushButton;
class QTextBrowser;

namespace stillgreen::ui {

/// Shows a lane's runbook with its age, beside links to related pages and records.
class RunbookTab : public QWidget {
public:
    /// `edit` edits the lane, and is offered while it names no runbook.
    RunbookTab(Session& session, const Lead& lead, QAction* edit);

    /// `verdict` points into the session's status, or is null.
    void present(const LaneVerdict* verdict) { lookup_.lookUp(verdict); }

private:
    void presentAdvice(const Advice& advice);

    Session& session_;
    Label* age_ = new Label(Type::Emphasis);
    QPushButton* edit_;
    QTextBrowser* page_;
    std::string markdown_;
    ChainView* links_;
    QWidget* side_ = nullptr;
    AdviceLookup lookup_;
};

} // namespace stillgreen::ui
