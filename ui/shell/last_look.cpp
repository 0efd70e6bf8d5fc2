#include "ui/shell/last_look.h"

#include "ui/shell/preferences.h"

#include <QCoreApplication>
#include <QEvent>

namespace stillgreen::ui {

LastLook::LastLook(Session& session, Inbox& inbox, Preferences& preferences)
    : session_(session), inbox_(inbox), preferences_(preferences) {
    QCoreApplication::instance()->installEventFilter(this);
    connect(&session, &Session::opened, this, &LastLook::startLooking);
    connect(&session, &Session::ticked, this, [this] {
        if (activeAt_ && session_.now() - *activeAt_ >= std::chrono::hours(1))
            inbox_.setLookedAt(std::exchange(activeAt_, std::nullopt));
    });
}

void LastLook::startLooking() {
    activeAt_.reset();
    ledger_.clear();
    if (session_.ledger() == nullptr)
        return inbox_.setLookedAt(std::nullopt);
    if (session_.origin().kind != Origin::Kind::Sample)
        ledger_ = session_.showsServer() ? session_.origin().names.front() : session_.ledger()->identity();
    const Instant now = session_.now();
    inbox_.setLookedAt(
        std::max(preferences_.lookedAt(ledger_).value_or(now - newByDefault), now - openingReach));
}

/// What is on show counts as seen, and that may be some seconds behind the clock.
void LastLook::noteActivity() {
    activeAt_ = session_.present()->times.asOf;
    if (!ledger_.empty())
        preferences_.setLookedAt(ledger_, *activeAt_);
}

void LastLook::markAllSeen() {
    noteActivity();
    inbox_.setLookedAt(activeAt_);
}

bool LastLook::eventFilter(QObject* /*watched*/, QEvent* event) {
    const bool isInput = event->type() == QEvent::KeyPress || event->type() == QEvent::MouseButtonPress;
    if (isInput && session_.canChange() && activeAt_ != session_.present()->times.asOf)
        noteActivity();
    return false;
}

} // namespace stillgreen::ui
