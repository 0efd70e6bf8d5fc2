#include "ui/widgets/instant_field.h"

#include "ui/widgets/labels.h"

#include <QKeyEvent>
#include <QToolTip>

namespace stillgreen::ui {

InstantField::InstantField() {
    setFixedWidth(fontMetrics().horizontalAdvance("0000-00-00 00:00:00") + 30);
}

void InstantField::present(const Times& times) {
    times_ = times;
    if (!hasFocus() || (!isModified() && !hasSelectedText()))
        showCurrent();
}

void InstantField::showCurrent() {
    const int position = cursorPosition();
    setText(qt(times_.full(times_.asOf)).section(' ', 0, 1));
    setCursorPosition(position);
    setToolTip("In " + shown(times_.zone.name()) + ". Type another time and press Enter.");
    setLook(*this, "invalid", false);
}

void InstantField::enter() {
    const Result<Instant> instant = parseInstant(text().toStdString(), &times_.zone);
    setLook(*this, "invalid", !instant);
    if (!instant) {
        QToolTip::showText(mapToGlobal(rect().bottomLeft()),
                           toolTipOf(shown(instant.error().message + ". " + instant.error().help)), this);
        return;
    }
    setModified(false);
    deselect();
    onEntered(*instant);
}

void InstantField::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        enter();
    else if (event->key() == Qt::Key_Escape)
        showCurrent();
    else
        QLineEdit::keyPressEvent(event);
}

void InstantField::focusOutEvent(QFocusEvent* event) {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason && event->reason() != Qt::ActiveWindowFocusReason)
        showCurrent();
}

} // namespace stillgreen::ui
