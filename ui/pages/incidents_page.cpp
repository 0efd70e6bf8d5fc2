#include "ui/pages/incidents_page.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/run_views.h"
#include "app/present/triage.h"
#include "app/workspace/incident_reading.h"
#include "core/base/text.h"
#include "ui/dialogs/connection_dialogs.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

std::vector<EvidenceLink> storyOf(const Lane& lane, const Incident& incident, const Times& times) {
    std::vector<EvidenceLink> links{
        {"Opened", times.brief(incident.openedAt), fmt::format("it {}", lanePredicate(incident.reason))}};
    if (const auto results = lane.resultsBy(incident.openedAt); isBadRun(incident.reason) && !results.empty())
        links.push_back({"Run", "Ended " + times.brief(*results.back()->endedAt),
                         textOr(errorOfIncident(incident, lane), results.back()->summary), Tone::Muted,
                         Subject::of(*results.back())});
    if (!incident.causedBy.empty())
        links.push_back({"Caused by", incident.causedBy, "", Tone::Muted, Subject::lane(incident.causedBy)});
    for (const Remark& remark : incident.remarks) {
        std::string detail = joinFacts({times.brief(remark.at), remark.saidBy()});
        if (remark.until < never)
            detail += " · until " + times.brief(remark.until);
        std::string_view kind = remark.kind == EventKind::Ack ? "Acknowledged" : "Note";
        if (remark.isWithdrawal)
            kind = "Acknowledgement taken back";
        links.push_back({kind, remark.note, detail});
    }
    if (!incident.isOpen())
        links.push_back(
            {"Closed", times.brief(incident.closedAt), std::string(closingInWords(incident.closedBy))});
    return links;
}

EvidenceLink notificationLink(const notify::Notification& notification, const Times& times) {
    std::string_view kind = "With its cause";
    if (!notification.isUnderItsCause)
        kind = nameList("Opened", "Changed", "Reminder", "Acknowledged", "Closed")
                   .at(static_cast<std::size_t>(notification.kind));
    if (notification.accepted)
        return {kind, notification.channel, "accepted " + times.brief(notification.at), Tone::Muted};
    if (notification.answer.empty())
        return {kind, notification.channel, "not sent yet", Tone::Bad};
    return {kind, notification.channel,
            fmt::format("not accepted {}: {}", times.brief(notification.at), notification.answer), Tone::Bad};
}

std::vector<EvidenceLink> notificationLinks(std::span<const notify::Notification> notifications,
                                            const Times& times) {
    constexpr std::size_t most = 20;
    std::vector<EvidenceLink> links;
    for (const notify::Notification& notification : notifications.last(std::min(notifications.size(), most)))
        links.push_back(notificationLink(notification, times));
    if (links.empty())
        links.push_back({"Nobody", "", "No message has told of it.", Tone::Warning});
    return links;
}

} // namespace

IncidentsPage::IncidentsPage(const PageContext& context)
    : LivePage(context), addChannel_(button("Add a channel…", [this] { addChannel(*this, session()); })) {
    panel_->setLayout(column(
        {named("Incident",
               scrolling(column(
                   {column({named("Incident's lane", title_), state_, context.actions.makeBar(Qt::Vertical),
                            row({smallButton("Add a note…", context.actions.note), spring})},
                           6),
                    story_, column({toldHeading_, told_, row({addChannel_, spring})}), spring},
                   18, {14, 14, 14, 14})))}));
    setLayout(row(
        {{column({frame("card", row({glyph_, {named("Incident count", headline_), 1}}, 12, {16, 10, 16, 10})),
                  {frame("card", column({row({{filter_, 1}, onlyOpen_, grouping_}, 6, {8, 0, 8, 2}), table_},
                                        0, {1, 6, 1, 6})),
                   1}},
                 8, pageMargins),
          1},
         rule(),
         panel_},
        0));
    setFirstFocus(table_);
    filter_->setPlaceholderText("Filter: words, tag:, owner:, host:, source:, db-*");
    addChannel_->setProperty("role", "small");
    table_->allowSorting();
    table_->allowDragging({6, 2.6, 2.8, 2.4});
    table_->shortenAsNames();
    table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->addActions(context.actions.all());
    table_->onCurrent = [this] { presentSelection(); };
    connect(table_, &QAbstractItemView::activated, this,
            [this] { this->context().lead(Subject::lane(subject().id)); });
    connect(&context.inbox, &Inbox::changed, this, [this] {
        if (lookedAt_ != this->context().inbox.triageOnShow()->triage.lookedAt)
            refreshIfShown();
    });
    connect(&context.session, &Session::opened, this, [this] {
        reading_.cancel();
        revealed_ = {};
        clearFilters();
        present(fail(ProblemCode::NotFound, "they are being read"));
        table_->startAfresh();
    });
}

void IncidentsPage::resizeEvent(QResizeEvent* /*event*/) {
    const bool isNarrow = width() < 1100;
    panel_->setFixedWidth(isNarrow ? 276 : 320);
    // A narrow window hides the Opened column, which the panel repeats, so that lane names fit.
    table_->setColumnShown(1, !isNarrow);
}

void IncidentsPage::clearFilters() {
    filter_->clear();
    onlyOpen_->setChecked(false);
}

bool IncidentsPage::focusSearch() {
    filter_->setFocus();
    filter_->selectAll();
    return true;
}

void IncidentsPage::reveal(const Subject& subject) {
    revealed_ = subject;
    isRevealing_ = !table_->select(qt(subject.part));
    if (isRevealing_)
        clearFilters();
    refreshIfShown();
}

Subject IncidentsPage::subject() const {
    const QModelIndex current = table_->currentIndex();
    const Incident* incident =
        current.isValid() ? listed_.at(model_->givenIndexOf(current.row())).incident : nullptr;
    return incident != nullptr ? Subject::of(*incident) : Subject();
}

Result<IncidentsPage::Read> IncidentsPage::read(const Timeline& timeline, const Times& times,
                                                const Subject& alsoWanted, bool seesMessages) {
    const Instant from = std::max(timeline.fleet->horizon, times.asOf - openingReach);
    Read read;
    read.list = TRY(incidentsSince(timeline, std::min(from, times.asOf), times));
    if (alsoWanted && alsoWanted.at < from) {
        for (LaneIncidents& lane :
             TRY(readIncidents(timeline.workspace, alsoWanted.at, times.asOf, {alsoWanted.id}))) {
            std::erase_if(lane.incidents, [&](const Incident& each) {
                return each.id != alsoWanted.part || each.closedAt > from;
            });
            read.list.lanes.push_back(std::move(lane));
        }
    }
    if (const Ledger* ledger = timeline.workspace.ledger(); ledger != nullptr && seesMessages)
        read.notifications = TRY(notify::notificationsOfIncidents(*ledger, read.list));
    return read;
}

void IncidentsPage::refresh() {
    if (session().lost() || !session().status()->isKnown()) {
        reading_.cancel();
        return present(
            fail(session().lost().value_or(Problem{.message = session().answers().governedDetail})));
    }
    const Times& times = session().status()->times;
    session().reachBackTo(times.asOf - openingReach);
    lookedAt_ = context().inbox.triageOnShow()->triage.lookedAt;
    reading_.refresh(
        [timeline = session().timeline(), status = session().status(), wanted = revealed_,
         seesMessages = !session().isNarrow(), view = view()]() -> Result<Shown> {
            Read found = TRY(read(*timeline, status->times, wanted, seesMessages));
            found.status = status;
            return arranged(std::make_shared<const Read>(std::move(found)), view);
        },
        [this](Result<Shown> result) { present(std::move(result)); });
    presentSelection();
}

IncidentView IncidentsPage::view() const {
    IncidentView view{LaneFilter::parse(filter_->text().toStdString()),
                      static_cast<Grouping>(grouping_->currentIndex()), lookedAt_};
    view.filter.onlyProblems = onlyOpen_->isChecked();
    return view;
}

IncidentsPage::Shown IncidentsPage::arranged(std::shared_ptr<const Read> read, const IncidentView& view) {
    IncidentRows rows = incidentRowsOf(read->list, *read->status,
                                       read->notifications ? &*read->notifications : nullptr, view);
    return {std::move(read), std::move(rows)};
}

/// Filters what has been read already, unless newer incidents are on their way.
void IncidentsPage::arrange() {
    if (!read_ || reading_.busy())
        return refreshIfShown();
    reading_.refresh([read = read_, view = view()] { return Result<Shown>(arranged(read, view)); },
                     [this](Result<Shown> result) { present(std::move(result)); });
}

void IncidentsPage::presentHeadline(const Read& read) {
    const std::size_t open = read.list.openCount();
    if (open == 0) {
        // With no incident open a lane can still be in trouble, so this never shows a tick.
        glyph_->setGlyph(Glyph::Clock);
        return headline_->present("No incident is open");
    }
    const auto waiting = std::ranges::count_if(read.list.inOrder(), [&](const Incident* each) {
        return each->isUnattendedAt(read.list.times.asOf);
    });
    glyph_->setGlyph(waiting > 0 ? Glyph::Cross : Glyph::Warning);
    headline_->present(fmt::format("{} {} open, {} not acknowledged", counted(open, "incident"),
                                   open == 1 ? "is" : "are", waiting));
}

void IncidentsPage::present(Result<Shown> shown) {
    if (!shown) {
        glyph_->setGlyph(Glyph::Unknown);
        headline_->present("The incidents are not known: " + describe(shown.error()));
        table_->setEmptyText("");
    } else {
        const IncidentList& list = shown->read->list;
        presentHeadline(*shown->read);
        if (!list.inOrder().empty())
            table_->setEmptyText("No incident passes the filter.");
        else if (session().timeline()->readFrom <= list.times.asOf - openingReach)
            table_->setEmptyText("There has been no incident in a week.");
        else
            table_->setEmptyText("The last week has not been read yet.");
    }
    Shown next = std::move(shown).value_or(Shown());
    read_ = std::move(next.read);
    listed_ = std::move(next.rows.listed);
    model_->setRows(std::move(next.rows.rows));
    if (isRevealing_ && table_->select(qt(revealed_.part)))
        isRevealing_ = false;
}

/// A heading stands for all of its group.
std::vector<ListedIncident> IncidentsPage::selectedIncidents() const {
    std::vector<ListedIncident> selected;
    std::set<const Incident*> known;
    for (const int row : table_->selectedRows()) {
        auto first = listed_.begin() + static_cast<std::ptrdiff_t>(model_->givenIndexOf(row));
        auto last = first + 1;
        if (first->incident == nullptr)
            last = std::ranges::find(++first, listed_.end(), nullptr, &ListedIncident::incident);
        std::copy_if(first, last, std::back_inserter(selected),
                     [&](const ListedIncident& each) { return known.insert(each.incident).second; });
    }
    return selected;
}

void IncidentsPage::presentSelection() {
    const std::vector<ListedIncident> selected = selectedIncidents();
    std::vector<std::string> lanes;
    std::vector<Subject> incidents;
    for (const auto& [lane, incident] : selected) {
        incidents.push_back(Subject::of(*incident));
        if (incident->isOpen())
            lanes.push_back(lane->lane->id());
    }
    if (isVisible())
        context().actions.setLanes(std::move(lanes), std::move(incidents));
    if (selected.size() == 1)
        return presentStory(selected.front());
    title_->present(selected.empty() ? "" : counted(selected.size(), "incident"));
    title_->setLink(nullptr);
    state_->present("");
    story_->present({});
    toldHeading_->present("");
    told_->present({});
    addChannel_->hide();
}

void IncidentsPage::presentStory(const ListedIncident& listed) {
    const Times& times = read_->list.times;
    const Lane& lane = *listed.lane->lane;
    const Incident& incident = *listed.incident;
    title_->present(lane.labelAt(times.asOf));
    title_->linkTo(Subject::lane(lane.id()), context().lead);
    const Piece state = stateInWords(incident, *listed.lane, times.asOf);
    state_->present(fmt::format("{} · {} · {}", reasonsInWords(incident, lane), state.text,
                                acknowledgementInWords(incident, times.asOf)));
    state_->setTone(state.tone);
    story_->present(storyOf(lane, incident, times));
    std::vector<EvidenceLink> told;
    if (read_->notifications)
        told = notificationLinks(notificationsAbout(incident, *read_->notifications), times);
    toldHeading_->present(told.empty() ? "" : "WHO WAS TOLD");
    told_->present(told);
    addChannel_->setVisible(read_->notifications && read_->notifications->empty() &&
                            session().showsOwnLedger());
}

} // namespace stillgreen::ui
