#pragma once

#include "core/base/problem.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>

namespace stillgreen::ui {

/// Shows a problem in a strip above the page, which stays usable.
class Banner : public QWidget {
public:
    Banner();

    /// `what` says what could not be done, and what is on show meanwhile.
    void present(std::string_view what, const Problem& problem);
    void presentLines(std::string_view what, const std::vector<std::string>& lines);
    /// Hides the banner if it was last presented with this `what`.
    void withdraw(std::string_view what);

    /// Adds a button that may resolve the problem. It is removed when the next problem is presented.
    void offer(const char* text, std::function<void()> action);

private:
    std::string about_;
    QBoxLayout* offers_;
    Label* what_ = new Label(Type::Emphasis, Tone::Bad);
    Label* detail_ = new Label;
};

} // namespace stillgreen::ui
