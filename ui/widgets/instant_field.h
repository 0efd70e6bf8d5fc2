#pragma once

#include "app/present/times.h"

#include <QLineEdit>

#include <functional>

namespace stillgreen::ui {

/// A text field for an instant. Enter submits what was typed. Escape, or leaving the field, restores the
/// instant on show.
class InstantField : public QLineEdit {
public:
    InstantField();

    std::function<void(Instant)> onEntered;

    /// Shows `times.asOf`, unless the user is editing the field.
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
