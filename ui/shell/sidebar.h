#pragma once

#include "core/base/names.h"
#include "ui/session.h"

#include <QButtonGroup>
#include <QFrame>

namespace stillgreen::ui {

/// The names are those that `--page` takes.
enum class PageId { Overview, Evidence, Compare, Decisions, Audit, Welcome };

constexpr auto namesOf(PageId /*tag*/) {
    return nameList("overview", "evidence", "compare", "decisions", "audit", "welcome");
}

/// The pages that the sidebar offers, and their titles.
inline constexpr std::array pageTitles{"Overview", "Evidence", "Compare", "Decisions", "Audit"};

/// A button for each page. The overview's carries the number of lanes in trouble.
class Sidebar : public QFrame {
public:
    Sidebar(Session& session, const std::function<void(PageId)>& showPage);

    void setCurrent(PageId page);

private:
    QButtonGroup buttons_;
};

} // namespace stillgreen::ui
