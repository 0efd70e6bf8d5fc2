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
};

/// A page that keeps up with the session while it is on show, and costs nothing while it is not.
class LivePage : public QWidget {
public:
    /// Shows what a link names, now or once that has been read.
    virtual void reveal(const Subject& /*subject*/) {}
    /// What it shows, for Back to return to.
    virtual Subject subject() const { return {}; }
    /// Returns false if it has nothing to search in.
    virtual bool focusSearch() { return false; }

protected:
    explicit LivePage(PageContext context);

    /// Called only while it is on show and something is open.
    virtual void refresh() = 0;
    void refreshIfShown();
    /// Where the keyboard goes when the page is entered. With a focus proxy, Tab would skip all that lies
    /// before it.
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
