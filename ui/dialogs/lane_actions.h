#pragma once

#include "ui/dialogs/request_dialog.h"
#include "ui/inbox.h"

#include <QAction>

namespace stillgreen::ui {

/// What can be done to the lanes that are selected, on whichever page is on show. A dialog keeps the lanes
/// that it was opened for, however the selection moves meanwhile.
class LaneActions : public QObject {
public:
    LaneActions(QWidget& window, Session& session, Inbox& inbox);

    /// Selects lanes by their ids.
    void setLanes(std::vector<std::string> lanes);

    QAction* const acknowledge;
    QAction* const note;
    QAction* const pause;
    QAction* const resume;
    QAction* const tag;
    QAction* const edit;
    QAction* const retire;
    /// Takes back the last pause, resumption, change of tags or retirement.
    QAction* const undo;

    /// Every action but `undo`.
    QList<QAction*> all() const { return {acknowledge, note, pause, resume, tag, edit, retire}; }
    /// Buttons for the commonest actions, and a menu of the rest.
    QWidget* makeBar() const;

private:
    using Lanes = std::vector<LanePointer>;
    using Test = std::function<bool(const LaneVerdict&)>;

    QAction* action(const QString& text, const QKeySequence& keys, void (LaneActions::*work)());
    void hideForbidden();
    void enable();
    /// The selected lanes that pass the test.
    Lanes lanesThat(const Test& passes) const;
    bool hasIncident(const LaneVerdict& verdict) const;
    RequestDialog& dialogFor(const Lanes& lanes, const std::string& verb, const std::string& done);
    void performNow(Request request, const std::string& sentence, std::string failure);
    void finished(const std::string& sentence, std::optional<Request> undoing);
    void askToAcknowledge();
    void askForNote();
    void askToPause();
    void resumeNow();
    void askForTags();
    void askToEdit();
    void askToRetire();
    void undoLast();

    QWidget& window_;
    Session& session_;
    Inbox& inbox_;
    std::vector<std::string> lanes_;
    std::optional<Request> undoing_; ///< The request that takes back the last action.
    std::string undoable_;           ///< The lanes of that action, in words.
};

} // namespace stillgreen::ui
