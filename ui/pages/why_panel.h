#pragma once

#include "app/present/answers.h"
#include "ui/widgets/labels.h"

class QBoxLayout;
class QScrollArea;

namespace stillgreen::ui {

/// The "Why" list that `status` prints, under a heading that folds it and gives the recency-only answer.
class WhyPanel : public QWidget {
public:
    WhyPanel();

    void present(const Answers& answers);
    /// Says whether the lanes leave room for the list. The user's own choice overrules that.
    void setRoomLeft(bool hasRoom);
    bool isOpen() const { return chosen_.value_or(hasRoom_); }
    /// The height of the heading and `lines` lines of the list.
    int heightWith(int lines) const;

    /// Called when the user folds or unfolds the list.
    std::function<void()> onToggled = [] {};

private:
    void redraw();

    std::vector<std::string> reasons_;
    std::string recency_;
    std::optional<bool> chosen_;
    bool hasRoom_ = true;
    Label* heading_ = new OneLine(Type::Emphasis);
    Label* aside_ = new OneLine(Type::Small, Tone::Muted);
    QBoxLayout* list_;
    std::vector<Label*> items_;
    QScrollArea* area_;
};

} // namespace stillgreen::ui
