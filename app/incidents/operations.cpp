#include "app/incidents/operations.h"

#include "app/operation/recording.h"
#include "app/operation/status_query.h"
#include "app/present/incident_list.h"
#include "app/present/phrases.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

struct ListIncidents {
    std::vector<std::string> files;
    LaneSelector selector;
    bool onlyOpen = false;
    std::optional<Instant> from;
};

struct ListedIncidents {
    IncidentList list;
    Instant horizon = distantPast;
};

/// Reads only the lanes that a server's live view finds in trouble, or with an incident open.
Result<ListedIncidents> openIncidentsOf(Follower& follower, LaneSelection selection) {
    TRY(follower.assessNow(0));
    StatusQuery& query = selection.query;
    query.now = clockNow();
    for (const LaneIncidents& lane : TRY(follower.troubleAt(query.now)))
        if (!lane.incidents.empty())
            query.lanes.push_back(lane.incidents.front().lane);
    ListedIncidents found{{{query.now, query.zone}}};
    if (!query.lanes.empty())
        found.list = TRY(incidentsOf(selection.workspace, query, std::nullopt));
    return found;
}

Result<ListedIncidents> listIncidents(const ListIncidents& request, const Context& context) {
    const LaneSelection selection = TRY(selectFrom(request.selector, context, request.files));
    const bool isOfAllNow = request.selector.isEmpty() && !request.from && !context.options.asOf;
    if (request.onlyOpen && isOfAllNow && context.follower != nullptr &&
        selection.workspace.ledger() != nullptr)
        return openIncidentsOf(*context.follower, selection);
    const Instant from = request.from.value_or(selection.asOf() - incidentsListedFor);
    ListedIncidents found;
    found.list = TRY(incidentsOf(selection.workspace, selection.query,
                                 request.onlyOpen ? std::nullopt : std::optional(from)));
    if (request.from && selection.workspace.ledger() != nullptr)
        found.horizon = TRY(selection.workspace.ledger()->horizon());
    return found;
}

Reply showIncidents(const ListedIncidents& found, const ListIncidents& request, const Options& options) {
    Reply reply{report(found.list), exitAttentionIf(found.list.openCount() > 0),
                noteIfPruned(request.from, found.horizon)};
    // A shortened list has to keep those that are open, and then the newest.
    if (options.limit)
        reply.report.json = [whole = reply.report.json] {
            Json answer = whole();
            auto& incidents = answer["incidents"].get_ref<Json::array_t&>();
            std::ranges::reverse(incidents);
            std::ranges::stable_partition(incidents,
                                          [](const Json& each) { return each["closedAt"].is_null(); });
            return answer;
        };
    return reply;
}

Operation incidentsOperation() {
    return {
        .name = "incidents",
        .summary = "List the spans in which a lane's trouble deserved a person.",
        .details = "Exits 1 if any is open.",
        .example = "stillgreen incidents --open\nstillgreen incidents --tag etl --from 2026-07-01T00:00Z",
        .parameters = withReadingFlags(
            withSelectors(&ListIncidents::selector,
                          {evidenceFiles(&ListIncidents::files),
                           {&ListIncidents::onlyOpen, "--open", "", "Only those that are open.", {"open"}},
                           {&ListIncidents::from,
                            "--from",
                            "TIME",
                            "Also those that closed since. By default, in the last 30 days.",
                            {"from"}},
                           limitKey(),
                           asOfKey()})),
        .run = answeredBy(listIncidents, showIncidents),
        .reach = onServer(Role::Viewer),
        .extraFormats = {Format::Csv},
        .endpoint = {.name = "list_incidents",
                     .route = "GET /v1/incidents",
                     .access = Endpoint::Access::Lanes,
                     .description =
                         "Incidents, with their causes, acknowledgements and notes. A lane can be in trouble "
                         "with none open: go by get_summary for health.",
                     .list = "incidents",
                     .untrusted = "notes"}};
}

template <class Arguments>
Result<Remark> remarkFrom(EventKind kind, const Arguments& request, const Context& context) {
    if (request.by.empty() && context.caller.name.empty())
        return fail({ProblemCode::Schema, "give the name of whoever says so", {.path = "by"}});
    Remark remark{kind, request.lane, context.happenedAt(request.at), textOr(request.by, context.caller.name),
                  request.note};
    if (context.caller.role && remark.by != context.caller.name) {
        remark.name = std::exchange(remark.by, context.caller.name);
        remark.isSignedIn = true;
    }
    return remark;
}

Result<StoredEvent> acknowledge(const Acknowledge& request, const Context& context) {
    Remark remark = TRY(remarkFrom(EventKind::Ack, request, context));
    if (request.length)
        remark.until = remark.at + *request.length;
    return recordRemark(context.ledger, remark, context.now(), request.incident);
}

Result<StoredEvent> addNote(const AddNote& request, const Context& context) {
    return recordRemark(context.ledger, TRY(remarkFrom(EventKind::Note, request, context)), context.now());
}

Parameter troubledLane(Argument id) {
    return {std::move(id), "LANE", "", "The lane whose incident is open.", {"lane"}, Presence::Required};
}

Parameter remarkBy(Argument name) {
    return {std::move(name),
            "--by",
            "NAME",
            "Who says so, if others share your account. Your own name is stored too.",
            {"by", "Who says so. It is required, unless the caller's token has a name."}};
}

Parameter remarkAt(Argument at) {
    return {std::move(at), "--at", "TIME", "When. By default, now."};
}

} // namespace

Operation Acknowledge::operation() {
    return {.name = "ack",
            .summary = "Acknowledge a lane's open incident, which stops reminders and escalation.",
            .details = "It changes no state: the lane stays in trouble, and a guard still blocks.",
            .example = "stillgreen ack backup --note 'The disk is being replaced.' --for 4h",
            .parameters = {troubledLane(&Acknowledge::lane),
                           {&Acknowledge::note, "--note", "TEXT", "A note to go with it.", {"note"}},
                           {&Acknowledge::length,
                            "--for",
                            "DURATION",
                            "How long it lasts. By default, until the incident closes.",
                            {"for"}},
                           remarkBy(&Acknowledge::by),
                           remarkAt(&Acknowledge::at)},
            .run = answeredBy(acknowledge),
            .reach = onServer(Role::Operator),
            .endpoint = {.name = "acknowledge",
                         .route = "POST /v1/lanes/{lane}/acks",
                         .access = Endpoint::Access::Writes,
                         .description =
                             "Acknowledge a lane's open incident. Its people get no more reminders, so do it "
                             "only when asked.",
                         .grant = Grant::Acks}};
}

Operation AddNote::operation() {
    return {.name = "note",
            .summary = "Add a note to a lane's open incident.",
            .example = "stillgreen note backup 'The vault was full again.'",
            .parameters = {troubledLane(&AddNote::lane),
                           {&AddNote::note, "TEXT", "", "The note.", {"note"}, Presence::Required},
                           remarkBy(&AddNote::by),
                           remarkAt(&AddNote::at)},
            .run = answeredBy(addNote),
            .reach = onServer(Role::Operator),
            .endpoint = {.name = "add_note",
                         .route = "POST /v1/lanes/{lane}/notes",
                         .access = Endpoint::Access::Writes,
                         .description = "Add a note to a lane's open incident.",
                         .grant = Grant::Acks}};
}

Operations incidentOperations() {
    return {incidentsOperation(), Acknowledge::operation(), AddNote::operation()};
}

} // namespace stillgreen
