#include "ui/pages/live_page.h"

namespace stillgreen::ui {

LivePage::LivePage(PageContext context) : context_(std::move(context)) {
    connect(&context_.session, &Session::changed, this, &LivePage::refreshIfShown);
    connect(&context_.session, &Session::aged, this, &LivePage::refreshIfShown);
}

void LivePage::refreshIfShown() {
    if (isVisible() && session().timeline())
        refresh();
}

void LivePage::showEvent(QShowEvent* /*event*/) {
    refreshIfShown();
}

void LivePage::focusInEvent(QFocusEvent* /*event*/) {
    firstFocus_->setFocus();
}

} // namespace stillgreen::ui
