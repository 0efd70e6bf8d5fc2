#include "ui/pages/incidents_page.h"

#include "app/present/lane_words.h"
#include "app/present/run_views.h"
#include "app/workspace/incident_reading.h"
#include "core/base/text.h"

#include <QHeaderView>
#include <QScrollArea>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

std::span<const notify::Notification> notificationsAbout(const Incident& incident,
                                                         const notify::Notifications& notifications) {
    const auto found = notifications.find(incident.id);
    return found != notifications.end() ? found->second : std::span<const notify::Notification>();
}

Piece stateOfIncident(const Incident& incident, Instant asOf) {
    if (!incident.isOpen())
        return {std::string(closingInWords(incident.closedBy)),
                incident.closedBy == ClosedBy::Recovered ? Tone::Good : Tone::Muted};
    return {"open", incident.acknowledgementAt(asOf) != nullptr ? Tone::Warning : Tone::Bad};
}

Glyph glyphOfIncident(const Incident& incident) {
    if (incident.isOpen())
        return glyphOf(incident.latestReason);
    return incident.closedBy == ClosedBy::Recovered ? Glyph::Check : Glyph::Pause;
}

RowModel::Row incidentRow(const Lane& lane, const Incident& incident,
                          const std::optional<notify::Notifications>& notifications, const Times& times) {
    const Piece state = stateOfIncident(incident, times.asOf);
    Piece told{"not known", Tone::Muted};
    if (notifications)
        told = notify::toldInWords(notificationsAbout(incident, *notifications));
    const std::string cause = incident.causedByOutage ? "an outage" : incident.causedBy;
    return {
        incident.id,
        {{lane.labelAt(times.asOf), reasonsInWords(incident, lane) + prefixed(", from ", cause),
          glyphOfIncident(incident)},
         {times.brief(incident.openedAt),
          (incident.isOpen() ? "for " : "lasted ") +
              lengthInWords(std::min(times.asOf, incident.closedAt) - incident.openedAt)},
         {state.text, incident.isOpen() ? acknowledgementInWords(incident, times.asOf) : "", {}, state.tone},
         {told.text, "", {}, told.tone}}};
}

std::vector<EvidenceLink> storyOf(const Lane& lane, const Incident& incident, const Times& times) {
    std::vector<EvidenceLink> links{
        {"Opened", times.brief(incident.openedAt), fmt::format("it {}", lanePredicate(incident.reason))}};
    if (const auto results = lane.resultsBy(incident.openedAt); isBadRun(incident.reason) && !results.empty())
        links.push_back({"Run", "Ended " + times.brief(*results.back()->endedAt), results.back()->summary,
                         Tone::Muted, Subject::of(*results.back())});
    if (!incident.causedBy.empty())
        links.push_back({"Caused by", incident.causedBy, "", Tone::Muted, Subject::lane(incident.causedBy)});
    for (const Remark& remark : incident.remarks) {
        std::string detail = joinFacts({times.brief(remark.at), remark.saidBy()});
        if (remark.until < never)
            detail += " · until " + times.brief(remark.until);
        links.push_back({remark.kind == EventKind::Ack ? "Acknowledged" : "Note", remark.note, detail});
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
                                            const Times& times, bool mayAddChannel) {
    constexpr std::size_t most = 20;
    std::vector<EvidenceLink> links;
    for (const notify::Notification& notification : notifications.last(std::min(notifications.size(), most)))
        links.push_back(notificationLink(notification, times));
    const std::string hint = mayAddChannel ? " The Set up menu adds a channel." : "";
    if (links.empty())
        links.push_back({"Nobody", "", "No message has told of it." + hint, Tone::Warning});
    return links;
}

} // namespace

IncidentsPage::IncidentsPage(const PageContext& context) : LivePage(context) {
    panel_->setLayout(column({named(
        "Incident",
        scrolling(column({column({named("Incident's lane", title_), state_, context.actions.makeBar()}, 6),
                          story_, column({toldHeading_, told_}), spring},
                         18, {14, 14, 14, 14})))}));
    setLayout(row(
        {{column({frame("card", row({glyph_, {named("Incident count", headline_), 1}}, 12, {16, 10, 16, 10})),
                  {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1}},
                 8, pageMargins),
          1},
         rule(),
         panel_},
        0));
    setFirstFocus(table_);
    table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->addActions(context.actions.all());
    table_->onCurrent = [this] { presentSelection(); };
    connect(table_, &QAbstractItemView::activated, this,
            [this] { this->context().lead(Subject::lane(subject().id)); });
    connect(&context.session, &Session::opened, this, [this] {
        reading_.cancel();
        revealed_ = {};
        present(fail(ProblemCode::NotFound, "they are being read"));
        table_->startAfresh();
    });
}

void IncidentsPage::resizeEvent(QResizeEvent* /*event*/) {
    const bool isNarrow = width() < 1100;
    panel_->setFixedWidth(isNarrow ? 264 : 320);
    // A narrow window hides the Opened column, which the panel repeats, so that lane names fit.
    table_->setColumnHidden(1, isNarrow);
    const std::array widths = isNarrow ? std::array{150, 140, 145} : std::array{150, 200, 170};
    for (int column = 1; column <= std::ssize(widths); ++column) {
        table_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
        table_->setColumnWidth(column, widths.at(column - 1));
    }
}

void IncidentsPage::reveal(const Subject& subject) {
    revealed_ = subject;
    isRevealing_ = !table_->select(qt(subject.part));
    refreshIfShown();
}

Subject IncidentsPage::subject() const {
    if (!table_->currentIndex().isValid())
        return {};
    return Subject::of(*read_.listed.at(table_->currentIndex().row()).incident);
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
    for (const LaneIncidents& lane : read.list.lanes)
        for (const Incident& incident : lane.incidents)
            read.listed.push_back({lane.lane.get(), &incident});
    std::ranges::stable_sort(read.listed, std::greater(), [&](const Listed& each) {
        const Incident& incident = *each.incident;
        // Open incidents sort oldest first, and closed ones newest first.
        const bool isOpen = incident.isOpen();
        return std::tuple(isOpen, isOpen && incident.acknowledgementAt(times.asOf) == nullptr,
                          isOpen && toneOf(incident.latestReason) == Tone::Bad,
                          isOpen ? times.asOf - incident.openedAt : incident.openedAt - times.asOf);
    });
    for (const auto& [lane, incident] : read.listed)
        read.rows.push_back(incidentRow(*lane, *incident, read.notifications, times));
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
    reading_.refresh(
        [timeline = session().timeline(), times, wanted = revealed_, seesMessages = !session().isNarrow()] {
            return read(*timeline, times, wanted, seesMessages);
        },
        [this](Result<Read> result) { present(std::move(result)); });
    presentSelection();
}

void IncidentsPage::presentHeadline(const Read& read) {
    const std::size_t open = read.list.openCount();
    if (open == 0) {
        // With no incident open a lane can still be in trouble, so this never shows a tick.
        glyph_->setGlyph(Glyph::Clock);
        return headline_->present("No incident is open");
    }
    const auto waiting = std::ranges::count_if(
        read.listed, [&](const Listed& each) { return each.incident->isUnattendedAt(read.list.times.asOf); });
    glyph_->setGlyph(waiting > 0 ? Glyph::Cross : Glyph::Warning);
    headline_->present(fmt::format("{} {} open, {} not acknowledged", counted(open, "incident"),
                                   open == 1 ? "is" : "are", waiting));
}

void IncidentsPage::present(Result<Read> read) {
    if (read) {
        presentHeadline(*read);
        const bool hasWeek = session().timeline()->readFrom <= read->list.times.asOf - openingReach;
        table_->setEmptyText(hasWeek ? "There has been no incident in a week."
                                     : "The last week has not been read yet.");
    } else {
        glyph_->setGlyph(Glyph::Unknown);
        headline_->present("The incidents are not known: " + describe(read.error()));
        table_->setEmptyText("");
    }
    read_ = std::move(read).value_or(Read());
    model_->setRows(std::move(read_.rows));
    if (isRevealing_ && table_->select(qt(revealed_.part)))
        isRevealing_ = false;
}

void IncidentsPage::presentSelection() {
    const std::vector<int> rows = table_->selectedRows();
    std::vector<std::string> lanes;
    for (const int index : rows)
        if (const Listed& each = read_.listed.at(index); each.incident->isOpen())
            lanes.push_back(each.lane->id());
    if (isVisible())
        context().actions.setLanes(std::move(lanes));

    if (rows.size() != 1) {
        title_->present(rows.empty() ? "" : counted(rows.size(), "incident"));
        title_->setLink(nullptr);
        state_->present("");
        story_->present({});
        toldHeading_->present("");
        return told_->present({});
    }
    const Times& times = read_.list.times;
    const auto& [lane, incident] = read_.listed.at(rows.front());
    title_->present(lane->labelAt(times.asOf));
    title_->linkTo(Subject::lane(lane->id()), context().lead);
    const Piece state = stateOfIncident(*incident, times.asOf);
    state_->present(fmt::format("{} · {} · {}", reasonsInWords(*incident, *lane), state.text,
                                acknowledgementInWords(*incident, times.asOf)));
    state_->setTone(state.tone);
    story_->present(storyOf(*lane, *incident, times));
    std::vector<EvidenceLink> told;
    if (read_.notifications)
        told = notificationLinks(notificationsAbout(*incident, *read_.notifications), times,
                                 !session().showsServer());
    toldHeading_->present(told.empty() ? "" : "WHO WAS TOLD");
    told_->present(told);
}

} // namespace stillgreen::ui
