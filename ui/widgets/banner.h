#pragma once

#include "core/base/problem.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>

namespace stillgreen::ui {

/// Shows a problem across the window, without taking the window away.
class Banner : public QWidget {
public:
    Banner();

    /// `what` says what could not be done, and what is on show meanwhile.
    void present(std::string_view what, const Problem& problem);

    /// Puts a way out beneath the problem, until the next one is presented.
    void offer(const char* text, std::function<void()> action);

private:
    QBoxLayout* offers_;
    Label* what_ = new Label(Type::Emphasis, Tone::Bad);
    Label* detail_ = new Label;
};

} // namespace stillgreen::ui
