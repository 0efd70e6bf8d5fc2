#include "ui/dialogs/lane_actions.h"

#include "app/incidents/operations.h"
#include "app/lanes/operations.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "ui/dialogs/set_up.h"
#include "ui/text.h"
#include "ui/widgets/layouts.h"

#include <QMenu>
#include <QPushButton>
#include <unordered_set>

namespace stillgreen::ui {
namespace {

bool isPaused(const LaneVerdict& verdict) {
    return verdict.reason == Reason::Paused && !verdict.inMaintenance;
}

bool isAnyLane(const LaneVerdict& /*verdict*/) {
    return true;
}

std::string lanesInWords(std::span<const LanePointer> lanes) {
    return lanes.size() == 1 ? lanes.front()->id() : counted(lanes.size(), "lane");
}

/// Selects all of the lanes for one request, so that all are changed or none is.
ChangedLanes selectingAll(std::span<const LanePointer> lanes) {
    ChangedLanes changed;
    for (const LanePointer& lane : lanes)
        changed.selector.lanes.push_back(lane->id());
    return changed;
}

/// Makes one request from each of `all`, filled in by the form.
template <class Arguments>
RequestDialog::MakeRequests oneForEach(std::vector<Arguments> all, const Form& form) {
    return [all = std::move(all), &form](const Options& options) -> Result<Requests> {
        Requests requests;
        for (const Arguments& arguments : all)
            requests.push_back(TRY(form.filled(Request::of(arguments, options))));
        return requests;
    };
}

bool isHung(const LaneVerdict& verdict) {
    return verdict.reason == Reason::Hung;
}

/// The report that closes an open run as failed.
ReportRun closingReport(const Run& open) {
    return {.run = {.lane = open.lane, .id = open.id, .host = open.host},
            .outcome = std::string(nameOf(Outcome::Failed))};
}

} // namespace

LaneActions::LaneActions(QWidget& window, Session& session, Inbox& inbox)
    : QObject(&window),
      acknowledge(action("&Acknowledge…", {"Ctrl+Shift+A"}, &LaneActions::askToAcknowledge)),
      unacknowledge(action("Take &back the acknowledgement", {}, &LaneActions::unacknowledgeNow)),
      note(action("Add a &note…", {"Ctrl+Shift+N"}, &LaneActions::askForNote)),
      closeRun(action("&Close the hung run…", {}, &LaneActions::askToCloseRuns)),
      pause(action("&Pause…", {"Ctrl+P"}, &LaneActions::askToPause)),
      resume(action("&Resume", {"Ctrl+Shift+P"}, &LaneActions::resumeNow)),
      tag(action("&Tag…", {"Ctrl+Shift+T"}, &LaneActions::askForTags)),
      edit(action("&Edit…", {"F2"}, &LaneActions::askToEdit)),
      retire(action("Ret&ire…", {}, &LaneActions::askToRetire)),
      undo(action("&Undo", QKeySequence::Undo, &LaneActions::undoLast)), window_(window), session_(session),
      inbox_(inbox) {
    const auto forgetUndo = [this] {
        undoing_.clear();
        undo->setEnabled(false);
    };
    connect(&session, &Session::opened, this, forgetUndo);
    connect(&session, &Session::done, this, forgetUndo);
    connect(&session, &Session::changed, this, &LaneActions::hideForbidden);
    connect(&session, &Session::changed, this, &LaneActions::enable);
    connect(&inbox, &Inbox::changed, this, &LaneActions::enable);
}

QAction* LaneActions::action(const QString& text, const QKeySequence& keys, void (LaneActions::*work)()) {
    auto* made = new QAction(text, this);
    made->setShortcut(keys);
    made->setEnabled(false);
    connect(made, &QAction::triggered, this, work);
    return made;
}

QWidget* LaneActions::makeBar(Qt::Orientation direction) const {
    auto* more = named("More", new QPushButton("•••"));
    more->setToolTip("More actions");
    more->setProperty("role", "small");
    more->setMenu(new QMenu(more));
    more->menu()->addActions(all());
    auto* bar = new QWidget;
    QPushButton* close = smallButton("Close the hung run…", closeRun);
    QPushButton* takeBack = smallButton("Take back the acknowledgement", unacknowledge);
    QBoxLayout* buttons = row({smallButton("Acknowledge…", acknowledge), smallButton("Pause…", pause),
                               smallButton("Resume", resume), more},
                              6);
    if (direction == Qt::Horizontal) {
        buttons->insertWidget(0, close);
        buttons->insertWidget(1, takeBack);
        bar->setLayout(buttons);
    } else {
        buttons->addStretch();
        bar->setLayout(column({buttons, row({close, spring}), row({takeBack, spring})}, 4));
        bar->setMinimumWidth(1);
    }
    const auto isAnyEnabled = [this] { return std::ranges::any_of(all(), &QAction::isEnabled); };
    if (!isAnyEnabled())
        bar->hide();
    for (const QAction* each : all())
        connect(each, &QAction::enabledChanged, bar, [=] { bar->setVisible(isAnyEnabled()); });
    return bar;
}

void LaneActions::setLanes(std::vector<std::string> lanes, std::vector<Subject> incidents) {
    if (lanes == lanes_ && incidents == incidents_)
        return;
    incidents_ = std::move(incidents);
    lanes_ = std::move(lanes);
    enable();
}

LaneActions::Lanes LaneActions::lanesThat(const Test& passes) const {
    Lanes lanes;
    if (!session_.canChange() || lanes_.empty())
        return lanes;
    const std::unordered_set<std::string_view> selected(lanes_.begin(), lanes_.end());
    const Assessment& assessment = session_.present()->assessment;
    for (const LaneVerdict& verdict : assessment.lanes)
        if (selected.contains(verdict.lane->id()) && passes(verdict))
            lanes.emplace_back(assessment.fleet, verdict.lane);
    return lanes;
}

bool LaneActions::hasIncident(const LaneVerdict& verdict) const {
    return inbox_.incidentOf(verdict.lane->id()) != nullptr;
}

bool LaneActions::isAcknowledged(const LaneVerdict& verdict) const {
    const Incident* incident = inbox_.incidentOf(verdict.lane->id());
    return incident != nullptr && incident->acknowledgementAt(session_.now()) != nullptr;
}

/// Qt keeps an action disabled while it is hidden.
void LaneActions::hideForbidden() {
    acknowledge->setVisible(session_.may(Request::of(Acknowledge())));
    unacknowledge->setVisible(session_.may(Request::of(Unacknowledge())));
    closeRun->setVisible(session_.may(Request::of(closingReport({}))));
    note->setVisible(session_.may(Request::of(AddNote())));
    pause->setVisible(session_.may(Request::of(PauseLanes())));
    resume->setVisible(session_.may(Request::of(ResumeLanes())));
    tag->setVisible(session_.may(Request::of(SetLanes())));
    edit->setVisible(tag->isVisible());
    retire->setVisible(session_.may(Request::of(RetireLanes())));
    undo->setVisible(std::ranges::any_of(all(), &QAction::isVisible));
}

void LaneActions::enable() {
    std::size_t paused = 0;
    std::size_t withIncident = 0;
    std::size_t acknowledged = 0;
    std::size_t hung = 0;
    const std::size_t count = lanesThat([&](const LaneVerdict& verdict) {
                                  paused += isPaused(verdict) ? 1 : 0;
                                  withIncident += hasIncident(verdict) ? 1 : 0;
                                  acknowledged += isAcknowledged(verdict) ? 1 : 0;
                                  hung += isHung(verdict) ? 1 : 0;
                                  return true;
                              }).size();
    acknowledge->setEnabled(withIncident > 0);
    unacknowledge->setEnabled(acknowledged > 0);
    note->setEnabled(withIncident > 0 || (!incidents_.empty() && session_.canChange()));
    closeRun->setEnabled(hung > 0);
    pause->setEnabled(paused < count);
    resume->setEnabled(paused > 0);
    tag->setEnabled(count > 0);
    edit->setEnabled(count == 1);
    retire->setEnabled(count > 0);
    undo->setEnabled(!undoing_.empty() && session_.canChange());
}

void LaneActions::finished(const std::string& sentence, Requests undoing) {
    session_.follow();
    Q_EMIT session_.done(sentence);
    undoing_ = std::move(undoing);
    enable();
}

void LaneActions::performNow(Requests requests, const std::string& sentence, std::string failure) {
    undoing_.clear();
    enable();
    for (Request& request : requests)
        request.options = consoleOptions({.now = session_.now()});
    const auto undoing = std::make_shared<Requests>();
    session_.act(
        [=, destination = session_.destination()]() -> Result<std::string> {
            *undoing = TRY(performAll(requests, destination)).undo;
            return sentence;
        },
        std::move(failure), [=, this](const std::string& done) { finished(done, *undoing); });
}

RequestDialog& LaneActions::dialogFor(const Lanes& lanes, const std::string& verb, const std::string& done,
                                      const QString& button) {
    auto* dialog =
        new RequestDialog(window_, session_, session_.destination(), shown(verb + ' ' + lanesInWords(lanes)),
                          button.isEmpty() ? qt(verb) : button);
    dialog->onDone = [=, this](const Performed& performed) {
        undoable_ = lanesInWords(lanes);
        finished(done + ' ' + undoable_ + '.', performed.undo);
    };
    return *dialog;
}

void LaneActions::askToAcknowledge() {
    const Lanes lanes = lanesThat([this](const LaneVerdict& verdict) { return hasIncident(verdict); });
    RequestDialog& dialog = dialogFor(lanes, "Acknowledge", "Acknowledged");
    dialog.introduce("Reminders and escalation stop for " + lanesInWords(lanes) +
                     ". The trouble stays on show.");
    dialog.form().addText({&Acknowledge::note, "note", "Note", "What you know, or are doing."});
    dialog.form().addText(
        {&Acknowledge::length, "for", "For", "Such as 4h. If empty, until the incident closes."});
    const auto ofOpenIncident = [this](const LanePointer& lane) {
        return Acknowledge{.lane = lane->id(), .incident = inbox_.incidentOf(lane->id())->id};
    };
    dialog.requests = oneForEach(transformed(lanes, ofOpenIncident), dialog.form());
    dialog.start();
}

void LaneActions::unacknowledgeNow() {
    const Lanes lanes = lanesThat([this](const LaneVerdict& verdict) { return isAcknowledged(verdict); });
    performNow(
        transformed(lanes, [](const LanePointer& lane) { return Request::of(Unacknowledge{lane->id()}); }),
        "Took back the acknowledgement of " + lanesInWords(lanes) + '.',
        "The acknowledgement could not be taken back.");
}

void LaneActions::askForNote() {
    std::vector<Subject> incidents = incidents_;
    if (incidents.empty())
        for (const LanePointer& lane :
             lanesThat([this](const LaneVerdict& verdict) { return hasIncident(verdict); }))
            incidents.push_back(Subject::of(*inbox_.incidentOf(lane->id())));
    const std::string which = incidents.size() == 1 ? "the incident of " + incidents.front().id
                                                    : counted(incidents.size(), "incident");
    auto* dialog = new RequestDialog(window_, session_, session_.destination(), "Add a note", "Note");
    dialog->introduce("It stays with " + which + ", and is offered the next time.");
    dialog->form().addText({&AddNote::note, "note", "Note"});
    dialog->requests = oneForEach(
        transformed(incidents,
                    [](const Subject& each) { return AddNote{.lane = each.id, .incident = each.part}; }),
        dialog->form());
    dialog->onDone = [=, this](const Performed& /*performed*/) {
        finished("Added the note to " + which + '.', {});
    };
    dialog->start();
}

void LaneActions::askToCloseRuns() {
    std::vector<ReportRun> reports;
    const Lanes lanes = lanesThat([&](const LaneVerdict& verdict) {
        if (isHung(verdict))
            reports.push_back(closingReport(*verdict.open));
        return isHung(verdict);
    });
    RequestDialog& dialog = dialogFor(lanes, "Close the run of", "Closed the hung run of", "Close as failed");
    dialog.introduce(
        "This records the hung run of " + lanesInWords(lanes) +
        " as failed. It does not stop the job, so do it only if that is dead. It cannot be undone.");
    dialog.form().addText({Accessor(&ReportRun::run).part(&Run::summary), "summary", "Summary",
                           "What happened to it.", "It hung, and was closed by hand."});
    dialog.requests = oneForEach(std::move(reports), dialog.form());
    dialog.start();
}

void LaneActions::askToPause() {
    const Lanes lanes = lanesThat(std::not_fn(isPaused));
    RequestDialog& dialog = dialogFor(lanes, "Pause", "Paused");
    dialog.introduce("While " + lanesInWords(lanes) + (lanes.size() == 1 ? " is" : " are") +
                     " paused, no run is owed and nobody is told of a failure.");
    dialog.form().addText(
        {&PauseLanes::length, "for", "For", "Such as 1h or 2d. If empty, until resumed.", "1h"});
    dialog.requests = dialog.filling(PauseLanes{selectingAll(lanes)});
    dialog.start();
}

void LaneActions::resumeNow() {
    const Lanes lanes = lanesThat(isPaused);
    undoable_ = lanesInWords(lanes);
    performNow({Request::of(ResumeLanes{selectingAll(lanes)})}, "Resumed " + undoable_ + '.',
               "The ledger could not be changed.");
}

void LaneActions::askForTags() {
    const Lanes lanes = lanesThat(isAnyLane);
    RequestDialog& dialog = dialogFor(lanes, "Tag", "Changed the tags of");
    dialog.introduce("The other tags of " + lanesInWords(lanes) + " stay.");
    dialog.form().addText({&SetLanes::addedTags, "add-tag", "Add", "Put , between several.", "", ','});
    dialog.form().addText({&SetLanes::removedTags, "remove-tag", "Remove", "", "", ','});
    dialog.requests = dialog.filling(SetLanes{selectingAll(lanes)});
    dialog.start();
}

void LaneActions::askToEdit() {
    editLane(window_, session_, *lanesThat(isAnyLane).at(0));
}

void LaneActions::askToRetire() {
    const Lanes lanes = lanesThat(isAnyLane);
    RequestDialog& dialog = dialogFor(lanes, "Retire", "Retired");
    dialog.introduce("This leaves " + lanesInWords(lanes) +
                     " out of every answer, and nobody is told of a failure. The history stays.");
    dialog.requests = dialog.filling(RetireLanes{selectingAll(lanes)});
    dialog.start();
}

void LaneActions::undoLast() {
    if (!undoing_.empty())
        performNow(undoing_, "Undid that for " + undoable_ + '.', "That could not be undone.");
}

} // namespace stillgreen::ui
