#pragma once

#include "app/present/times.h"

#include <QLineEdit>

#include <functional>

namespace stillgreen::ui {

/// Shows an instant, and takes another on Enter. Escape, or leaving it, puts the first back.
class InstantField : public QLineEdit {
public:
    InstantField();

    std::function<void(Instant)> onEntered;

    /// Leaves alone what the user is typing.
    void present(const Times& times);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void enter();
    void showCurrent();

    Times times_;
};

} // namespace stillgreen::ui
