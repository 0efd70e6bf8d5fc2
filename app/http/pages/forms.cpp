#include "app/http/pages/forms.h"

#include "app/incidents/operations.h"
#include "app/lanes/operations.h"
#include "app/present/incident_list.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

/// Why `request` should not be stored, or empty.
std::string whyOvertaken(const Acknowledge& request, std::string_view replaces, const Caller& caller,
                         const Incident& incident, const Times& times) {
    if (!incident.isOpen())
        return fmt::format("There is nothing to acknowledge: the incident {}{} at {}.",
                           incident.closedBy == ClosedBy::Recovered ? "is over, since the lane " : "was ",
                           closingInWords(incident.closedBy), times.brief(incident.closedAt));
    const Remark* ack = incident.acknowledgementAt(times.asOf);
    if (ack == nullptr || formatInstant(ack->at) == replaces)
        return {};
    // A second tap on the same button is no rival.
    if (ack->saidBy() == (caller.role ? caller.name : textOr(request.by, caller.name)))
        return {};
    return fmt::format("{} acknowledged it first, at {}, and still has it.",
                       textOr(ack->saidBy(), "Somebody"), times.brief(ack->at));
}

} // namespace

Result<stillgreen::Request> requestOfForm(std::string_view action, const std::string& lane, FormFields form) {
    using stillgreen::Request;
    const std::string note(trimmed(form["note"]));
    if (action == "ack")
        return Request::of(
            Acknowledge{.lane = lane, .note = note, .by = form["by"], .incident = form["incident"]});
    if (action == "unack")
        return Request::of(Unacknowledge{.lane = lane, .note = note, .by = form["by"]});
    if (action == "note" && note.empty())
        return fail(ProblemCode::Usage, "the note is empty");
    if (action == "note")
        return Request::of(
            AddNote{.lane = lane, .note = note, .by = form["by"], .incident = form["incident"]});
    if (action == "resume")
        return Request::of(ResumeLanes{.lanes = {lane}, .keepsPlanned = true});
    const Duration length = TRY(parseDuration(form["for"]));
    return Request::of(PauseLanes{.lanes = {lane}, .length = length, .note = note});
}

std::string_view sentenceAfterForm(std::string_view action) {
    static const std::map<std::string_view, std::string_view> sentences{
        {"ack", "Acknowledged. Reminders and escalation have stopped."},
        {"unack", "The acknowledgement is taken back. Reminders go on."},
        {"note", "The note is saved."},
        {"pause", "Paused."},
        {"resume", "Resumed."}};
    return sentences.contains(action) ? sentences.at(action) : "";
}

Result<std::optional<std::string>> acknowledgeUnlessOvertaken(const stillgreen::Request& change,
                                                              std::string_view replaces, const Caller& caller,
                                                              const Ledger& ledger, const Zone& zone) {
    const auto& request = std::any_cast<const Acknowledge&>(change.arguments);
    const LocalClient client(caller, ledger);
    const Instant now = change.options.now();
    const Incident incident = TRY(incidentOfLane(ledger, request.lane, request.incident, now));
    const std::string why = whyOvertaken(request, replaces, caller, incident, {now, zone});
    if (why.empty()) {
        TRY(client.run(change));
        return std::nullopt;
    }
    if (request.note.empty())
        return why;
    TRY(client.run(stillgreen::Request::of(
        AddNote{.lane = request.lane, .note = request.note, .by = request.by, .incident = incident.id})));
    return why + " Your note is saved with that incident.";
}

} // namespace stillgreen::web
