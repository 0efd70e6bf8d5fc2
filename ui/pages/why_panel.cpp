#include "ui/pages/why_panel.h"

#include "ui/widgets/layouts.h"

#include <QScrollArea>

namespace stillgreen::ui {

WhyPanel::WhyPanel()
    : list_(column({spring}, 3, {12, 0, 12, 4})), area_(named("Why list", scrolling(list_))) {
    heading_->setLink([this] {
        chosen_ = !isOpen();
        redraw();
        onToggled();
    });
    area_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    setLayout(column({row({named("Why", heading_),
                           {named("Recency-only answer", aside_), 1},
                           {static_cast<QWidget*>(nullptr), 0}},
                          10, {12, 2, 12, 2}),
                      {area_, 1}},
                     0));
}

void WhyPanel::present(const Answers& answers) {
    // Once the evidence is lost, the reasons are those of an answer that is no longer given.
    reasons_ = answers.recency.empty() ? std::vector{answers.governedDetail} : answers.why();
    recency_ = answers.recency;
    redraw();
}

void WhyPanel::setRoomLeft(bool hasRoom) {
    if (std::exchange(hasRoom_, hasRoom) != hasRoom)
        redraw();
}

int WhyPanel::heightWith(int lines) const {
    return heading_->sizeHint().height() + 4 + lines * (fontMetrics().height() + 2);
}

void WhyPanel::redraw() {
    heading_->present(isOpen() ? "▾ Why" : "▸ Why");
    aside_->present(isOpen() ? "" : recency_);
    area_->setVisible(isOpen());
    if (!isOpen())
        return;
    std::vector<std::string> lines = reasons_;
    if (!recency_.empty())
        lines.push_back(recency_);
    while (items_.size() < lines.size())
        list_->insertWidget(list_->count() - 1, items_.emplace_back(new Label));
    for (std::size_t index = 0; index < items_.size(); ++index)
        items_[index]->present(index < lines.size() ? "• " + lines[index] : "");
}

} // namespace stillgreen::ui
