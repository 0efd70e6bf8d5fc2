#include "ui/widgets/banner.h"

#include "ui/widgets/layouts.h"

#include <QPushButton>

namespace stillgreen::ui {

Banner::Banner() {
    QFrame* card = frame("card", row({column({new GlyphView(20, Glyph::Cross), spring}),
                                      {column({what_, detail_}, 2), 1},
                                      column({button("Dismiss", [this] { hide(); }), spring})},
                                     12, {14, 10, 14, 10}));
    card->setProperty("tone", static_cast<int>(Tone::Bad));
    detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setLayout(column({card}, 0, {20, 12, 20, 0}));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Banner::present(std::string_view what, const Problem& problem) {
    what_->present(what);
    std::vector lines{describe(problem)};
    if (!problem.help.empty())
        lines.push_back(problem.help);
    detail_->presentLines(lines);
    show();
}

} // namespace stillgreen::ui
