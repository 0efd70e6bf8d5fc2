#pragma once

#include "app/present/subject.h"
#include "ui/dialogs/request_dialog.h"
#include "ui/inbox.h"

#include <QAction>

namespace stillgreen::ui {

/// What can be done to the lanes that are selected, on whichever page is on show. A dialog keeps the lanes
/// that it was opened for, however the selection moves meanwhile.
class LaneActions : public QObject {
public:
    LaneActions(QWidget& window, Session& session, Inbox& inbox);

    /// Selects lanes by their ids. If `incidents` are given, a note goes to those, which may have closed.
    void setLanes(std::vector<std::string> lanes, std::vector<Subject> incidents = {});
    const std::vector<std::string>& selected() const { return lanes_; }

    QAction* const acknowledge;
    QAction* const unacknowledge;
    QAction* const note;
    QAction* const closeRun;
    QAction* const pause;
    QAction* const resume;
    QAction* const tag;
    QAction* const edit;
    QAction* const retire;
    /// Takes back the action that the status bar tells of. It is disabled once another message replaces that.
    QAction* const undo;

    /// Every action but `undo`.
    QList<QAction*> all() const {
        return {acknowledge, unacknowledge, note, closeRun, pause, resume, tag, edit, retire};
    }
    /// Buttons for the commonest actions, and a menu of the rest. Those that are seldom on offer follow in
    /// the given direction.
    QWidget* makeBar(Qt::Orientation direction) const;

private:
    using Lanes = std::vector<LanePointer>;
    using Test = std::function<bool(const LaneVerdict&)>;

    QAction* action(const QString& text, const QKeySequence& keys, void (LaneActions::*work)());
    void hideForbidden();
    void enable();
    /// The selected lanes that pass the test.
    Lanes lanesThat(const Test& passes) const;
    bool hasIncident(const LaneVerdict& verdict) const;
    /// The dialog's button says `verb`, unless `button` is given.
    RequestDialog& dialogFor(const Lanes& lanes, const std::string& verb, const std::string& done,
                             const QString& button = {});
    bool isAcknowledged(const LaneVerdict& verdict) const;
    void performNow(Requests requests, const std::string& sentence, std::string failure);
    void finished(const std::string& sentence, Requests undoing);
    void askToAcknowledge();
    void unacknowledgeNow();
    void askForNote();
    void askToCloseRuns();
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
    std::vector<Subject> incidents_;
    Requests undoing_;     ///< The requests that take back the last action.
    std::string undoable_; ///< The lanes of that action, in words.
};

} // namespace stillgreen::ui
