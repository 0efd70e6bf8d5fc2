#include "ui/widgets/banner.h"

#include "ui/widgets/layouts.h"
#include "ui/window_words.h"

#include <QPushButton>

#include <memory>

namespace stillgreen::ui {

Banner::Banner() : offers_(row({spring})) {
    QFrame* card = frame("card", row({column({new GlyphView(20, Glyph::Cross), spring}),
                                      {column({what_, detail_, offers_}, 2), 1},
                                      column({button("Dismiss", [this] { hide(); }), spring})},
                                     12, {14, 10, 14, 10}));
    card->setProperty("tone", static_cast<int>(Tone::Bad));
    detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setLayout(column({card}, 0, {20, 12, 20, 0}));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Banner::present(std::string_view what, const Problem& problem) {
    presentLines(what, linesOf(problem));
}

void Banner::withdraw(std::string_view what) {
    if (what == about_)
        hide();
}

void Banner::presentLines(std::string_view what, const std::vector<std::string>& lines) {
    about_ = what;
    while (offers_->count() > 1) {
        const std::unique_ptr<QLayoutItem> old(offers_->takeAt(0));
        old->widget()->hide();
        old->widget()->deleteLater();
    }
    what_->present(what);
    detail_->presentLines(lines);
    show();
}

void Banner::offer(const char* text, std::function<void()> action) {
    offers_->insertWidget(offers_->count() - 1, button(text, std::move(action)));
}

} // namespace stillgreen::ui
