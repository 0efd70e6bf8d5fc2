#pragma once

#include "ui/pages/advice_lookup.h"
#include "ui/widgets/chain_view.h"

class QTextBrowser;

namespace stillgreen::ui {

/// A lane's runbook, rendered, with its age, beside whatever else is worth reading.
class RunbookTab : public QWidget {
public:
    RunbookTab(Session& session, const Lead& lead);

    /// `verdict` is of the session's status, or null.
    void present(const LaneVerdict* verdict) { lookup_.lookUp(verdict); }

private:
    void presentAdvice(const Advice& advice);

    Session& session_;
    Label* age_ = new Label(Type::Emphasis);
    QTextBrowser* page_;
    std::string markdown_;
    ChainView* links_;
    QWidget* side_ = nullptr;
    AdviceLookup lookup_;
};

} // namespace stillgreen::ui
