#pragma once

#include "core/base/names.h"
#include "ui/inbox.h"
#include "ui/session.h"

#include <QButtonGroup>
#include <QFrame>

namespace stillgreen::ui {

class Pill;

/// The window's pages. Their names are those that `--page` takes.
enum class PageId {
    Overview,
    Incidents,
    Lane,
    Evidence,
    Decisions,
    Audit,
    Compare,
    Dashboards,
    Connections,
    Welcome
};

constexpr auto namesOf(PageId /*tag*/) {
    return nameList("overview", "incidents", "lane", "evidence", "decisions", "audit", "compare",
                    "dashboards", "connections", "welcome");
}

/// The pages that the sidebar offers, and their titles.
inline constexpr std::array pageTitles{"Overview", "Incidents", "Lane",       "Evidence",   "Decisions",
                                       "Audit",    "Compare",   "Dashboards", "Connections"};

/// A button for each page. Badges count the lanes in trouble, the open incidents, the stale decisions and the
/// waiting approvals. They always show the present, even during a replay.
class Sidebar : public QFrame {
public:
    Sidebar(Session& session, Inbox& inbox, const std::function<void(PageId)>& showPage);

    void setCurrent(PageId page);

private:
    static Pill* addBadge(QAbstractButton* entry, const char* name);
    void present();

    Session& session_;
    Inbox& inbox_;
    QButtonGroup buttons_;
    Pill* trouble_;
    Pill* incidents_;
    Pill* stale_;
    Pill* approvals_;
};

} // namespace stillgreen::ui
