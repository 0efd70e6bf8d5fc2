#include "ui/shell/sidebar.h"

#include "core/base/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {

Sidebar::Sidebar(Session& session, Inbox& inbox, const std::function<void(PageId)>& showPage)
    : session_(session), inbox_(inbox) {
    setProperty("role", "panel");
    setFixedWidth(fontMetrics().horizontalAdvance("Overview") + 82);
    QBoxLayout* list = column({}, 2, {6, 10, 6, 6});
    for (int page = 0; page < std::ssize(pageTitles); ++page) {
        QPushButton* entry = button(pageTitles.at(page), [=] { showPage(static_cast<PageId>(page)); });
        entry->setProperty("role", "page");
        entry->setCheckable(true);
        buttons_.addButton(entry, page);
        list->addWidget(entry);
    }
    QPushButton* waiting = button("Approvals", [=] { showPage(PageId::Decisions); });
    waiting->setProperty("role", "page");
    waiting->hide();
    list->addSpacing(10);
    list->addWidget(waiting);
    list->addStretch();
    setLayout(list);

    const auto buttonOf = [this](PageId page) { return buttons_.button(static_cast<int>(page)); };
    trouble_ = addBadge(buttonOf(PageId::Overview), "Lanes in trouble");
    incidents_ = addBadge(buttonOf(PageId::Incidents), "Open incidents");
    stale_ = addBadge(buttonOf(PageId::Decisions), "Stale decisions");
    approvals_ = addBadge(waiting, "Waiting approvals");
    connect(&session, &Session::changed, this, &Sidebar::present);
    connect(&inbox, &Inbox::changed, this, &Sidebar::present);
}

Pill* Sidebar::addBadge(QAbstractButton* entry, const char* name) {
    auto* badge = named(name, new Pill);
    entry->setLayout(row({spring, badge}, 0, {0, 0, 4, 0}));
    return badge;
}

void Sidebar::present() {
    const auto show = [](Pill& badge, std::size_t count, Tone tone, const std::string& meaning) {
        const std::string number = count > 99 ? "99+" : std::to_string(count);
        badge.present(count == 0 ? "" : number);
        badge.setTone(tone);
        badge.parentWidget()->setToolTip(count == 0 ? "" : qt(meaning));
        badge.parentWidget()->setAccessibleDescription(badge.parentWidget()->toolTip());
    };
    const std::size_t trouble = session_.present()->assessment.troubleCount();
    const std::size_t paused = session_.presentAnswers().pausedInTrouble;
    const std::size_t open = inbox_.open().size();
    const std::size_t waiting = inbox_.unacknowledged();
    const std::size_t requests = session_.approvals().pending.size();
    show(*trouble_, trouble > 0 ? trouble : paused, trouble > 0 ? Tone::Bad : Tone::Warning,
         fmt::format("{} in trouble, and {} paused in trouble", counted(trouble, "lane"), paused));
    show(*incidents_, open, waiting > 0 ? Tone::Bad : Tone::Warning,
         fmt::format("{} open, {} not acknowledged", open, waiting));
    show(*approvals_, requests, Tone::Marked, counted(requests, "command") + " waiting for approval");
    approvals_->parentWidget()->setVisible(requests > 0);
    show(*stale_, inbox_.staleDecisions(), Tone::Bad, counted(inbox_.staleDecisions(), "stale decision"));
    if (!inbox_.isKnown()) {
        incidents_->present("?");
        incidents_->setTone(Tone::Warning);
    }
}

void Sidebar::setCurrent(PageId page) {
    // An exclusive group cannot be left with none checked, as the welcome page needs.
    buttons_.setExclusive(false);
    for (QAbstractButton* entry : buttons_.buttons())
        entry->setChecked(buttons_.id(entry) == static_cast<int>(page));
    buttons_.setExclusive(true);
}

} // namespace stillgreen::ui
