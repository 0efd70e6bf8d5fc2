#pragma once

#include "ui/dialogs/lane_actions.h"
#include "ui/inbox.h"
#include "ui/session.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// What the window gives each page.
struct PageContext {
    Session& session;
    Inbox& inbox;
    LaneActions& actions;
    Lead lead;
    std::function<void()> markAllSeen;
};

/// A page that keeps up with the session while it is on show, and costs nothing while it is not.
class LivePage : public QWidget {
public:
    /// Shows what a link names, now or once that has been read.
    virtual void reveal(const Subject& /*subject*/) {}
    /// What the page is showing, so that Back can return to it.
    virtual Subject subject() const { return {}; }
    /// Whether the page has anything to show only once a file or a ledger is open.
    virtual bool needsEvidence() const { return true; }
    /// Focuses the page's search field. Returns false if the page has none.
    virtual bool focusSearch() { return false; }

protected:
    explicit LivePage(PageContext context);

    /// Redraws the page from the session. Called only while the page is visible and evidence is open.
    virtual void refresh() = 0;
    void refreshIfShown();
    /// Sets the widget that gets the focus when the page is entered. A focus proxy is not used, because Tab
    /// would then skip the widgets before it.
    void setFirstFocus(QWidget* widget) { firstFocus_ = widget; }
    void showEvent(QShowEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;

    Session& session() const { return context_.session; }
    const PageContext& context() const { return context_; }

private:
    PageContext context_;
    QWidget* firstFocus_ = nullptr;
};

/// The margins around a page's content.
inline constexpr QMargins pageMargins{16, 10, 16, 10};

} // namespace stillgreen::ui
