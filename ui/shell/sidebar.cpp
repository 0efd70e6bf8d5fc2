#include "ui/shell/sidebar.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>

namespace stillgreen::ui {

Sidebar::Sidebar(Session& session, const std::function<void(PageId)>& showPage) {
    setProperty("role", "panel");
    setFixedWidth(fontMetrics().horizontalAdvance("Overview") + 82);
    QBoxLayout* list = column({}, 4, {8, 14, 8, 8});
    for (int page = 0; page < std::ssize(pageTitles); ++page) {
        QPushButton* entry = button(pageTitles.at(page), [=] { showPage(static_cast<PageId>(page)); });
        entry->setProperty("role", "page");
        entry->setCheckable(true);
        buttons_.addButton(entry, page);
        list->addWidget(entry);
    }
    list->addStretch();
    setLayout(list);

    auto* trouble = named("Lanes in trouble", new Pill(Tone::Bad));
    buttons_.button(static_cast<int>(PageId::Overview))->setLayout(row({spring, trouble}, 0, {0, 0, 6, 0}));
    connect(&session, &Session::changed, this, [&session, trouble] {
        const std::size_t count = session.status()->assessment.troubleCount();
        trouble->present(count == 0 ? "" : count > 99 ? "99+" : std::to_string(count));
    });
}

void Sidebar::setCurrent(PageId page) {
    // An exclusive group cannot be left with none checked, as the welcome page needs.
    buttons_.setExclusive(false);
    for (QAbstractButton* entry : buttons_.buttons())
        entry->setChecked(buttons_.id(entry) == static_cast<int>(page));
    buttons_.setExclusive(true);
}

} // namespace stillgreen::ui
