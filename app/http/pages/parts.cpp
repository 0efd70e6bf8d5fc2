#include "app/http/pages/parts.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/run_views.h"
#include "app/present/triage.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>

namespace stillgreen::web {
namespace {

/// Somebody with no token of their own has to say who they are.
bool mustGiveName(const Audience& audience) {
    return !audience.identity || !audience.identity->role;
}

std::string nameField(const Audience& audience) {
    if (!mustGiveName(audience))
        return "";
    return R"(<input name="by" placeholder="Your name" aria-label="Your name" autocomplete="name" maxlength="100" required>)";
}

constexpr std::string_view optionalNoteField =
    R"(<input name="note" placeholder="A note, if you like" aria-label="Note" maxlength="1000">)";

std::string foldedForm(std::string_view summary, const Incident& incident, std::string_view formHtml) {
    return fmt::format("<details{}><summary>{}</summary>{}</details>",
                       keyAttribute("fold", incident.id + std::string(summary)), summary, formHtml);
}

std::string remarkInHtml(const Remark& remark, const Times& times) {
    std::string what;
    if (remark.isWithdrawal)
        what = "took the acknowledgement back";
    else if (remark.kind == EventKind::Ack)
        what = "acknowledged" + withPrefix(" until ", times.briefIfAny(unlessNever(remark.until)));
    return fmt::format(
        R"(<div class="note">{}{}</div>)",
        escapedForHtml(trimmed(printableLines(shortened(remark.note, 1000)))),
        smallPrint(joinedParts({joinedParts({remark.saidBy(), what}, " "), times.brief(remark.at)})));
}

} // namespace

Piece stateOfVerdict(const LaneVerdict& verdict, const Status& status) {
    const bool isInDoubt =
        verdict.isInDoubt() || status.assessment.fleet->hasSkippedRowsAt(status.times.asOf);
    if (verdict.state() == LaneState::Healthy && isInDoubt)
        return {std::string(standingInWords(Standing::Unverified)), toneOf(Standing::Unverified)};
    return {std::string(reasonInWords(verdict)), toneOf(verdict.reason)};
}

std::vector<const Incident*> acknowledgedTogether(const CommonCause& cause) {
    constexpr std::size_t most = 100;
    std::vector<const Incident*> incidents;
    for (const Concern& concern : cause.concerns)
        if (concern.upstream == nullptr && concern.stage == Concern::Stage::Open)
            incidents.push_back(concern.incident);
    if (incidents.size() > most)
        incidents.resize(1);
    return incidents;
}

std::string digestOfRun(const Run& run) {
    Run unnamed = run;
    unnamed.lane.clear();
    return sha256(eventLine(unnamed)).substr(0, 10);
}

PageUrl runUrl(const PageUrl& lanePage, const Run& run, Instant asOf) {
    if (!run.id.empty())
        return lanePage.with("run", run.id);
    return lanePage.with("at", formatInstant(run.isOpenAt(asOf) ? run.anchor() : *run.endedAt))
        .with("digest", digestOfRun(run));
}

std::string runStrip(const StripView& strip, const Times& times, const Audience& audience) {
    const auto& [lane, count, verdict, lanePage, current] = strip;
    const std::span<const Run> all = lane.runsAnchoredIn({distantPast, times.asOf + tick});
    const std::span<const Run> runs = all.last(std::min(all.size(), count));
    if (runs.empty())
        return "";
    std::string marks;
    std::size_t good = 0;
    for (const Run& run : runs) {
        const auto [result, tone] = resultOf(lane, run, times.asOf, false);
        good += tone == Tone::Good ? 1 : 0;
        if (lanePage == nullptr) {
            marks += fmt::format("<i class={}></i>", cssClassOf(tone));
            continue;
        }
        const bool isCurrent = current != nullptr && *current == run;
        marks += fmt::format(R"(<a class="{}" href="{}" title="{}, {}"{}></a>)", cssClassOf(tone),
                             audience.href(runUrl(*lanePage, run, times.asOf)), result,
                             times.brief(run.anchor()), isCurrent ? R"( aria-current="true")" : "");
    }
    if (verdict != nullptr && verdict->state() == LaneState::Missing)
        marks += fmt::format(R"(<s class="{}" title="{}"></s>)", cssClassOf(toneOf(verdict->reason)),
                             reasonInWords(*verdict));
    return fmt::format(R"(<div class="strip" role="{}" aria-label="{} of the last {} good">{}</div>)",
                       lanePage != nullptr ? "group" : "img", good, counted(runs.size(), "run"), marks);
}

std::string laneForm(std::string_view lane, std::string_view action, std::string_view fieldsHtml,
                     const Audience& audience) {
    return fmt::format(R"(<form method="post" action="{}">{}{}{}</form>)",
                       audience.href(PageUrl::of("lanes", lane).below(action)),
                       hiddenField("back", textOr(audience.self.text(), "?")),
                       hiddenField("pass", audience.pass), fieldsHtml);
}

std::string acknowledgementForms(const Incident& incident, Instant asOf, const Audience& audience) {
    if (!audience.mayAcknowledge || !incident.isOpen())
        return "";
    const Remark* ack = incident.acknowledgementAt(asOf);
    const std::string fields = hiddenField("incident", incident.id) + nameField(audience);
    if (ack == nullptr)
        return fmt::format(
            "<div{}>{}</div>", keyAttribute("ack", incident.id),
            laneForm(incident.lane, "ack",
                     fmt::format("{}{}<button>Acknowledge</button>", fields, optionalNoteField), audience));
    std::string forms;
    if (mustGiveName(audience) || ack->by != audience.identity->name)
        forms +=
            foldedForm("Take it over", incident,
                       laneForm(incident.lane, "ack",
                                fmt::format("{}{}{}<button>Take over</button>", fields,
                                            hiddenField("over", formatInstant(ack->at)), optionalNoteField),
                                audience));
    if (audience.mayNote)
        forms += foldedForm("Take the acknowledgement back", incident,
                            laneForm(incident.lane, "unack",
                                     fmt::format("{}{}<button>Take back</button>", fields, optionalNoteField),
                                     audience));
    return forms;
}

std::string acknowledgeButton(const Incident& incident, std::size_t together, Instant asOf,
                              const Audience& audience) {
    if (!audience.mayAcknowledge || !incident.isUnattendedAt(asOf))
        return "";
    const std::string caption = together > 1 ? fmt::format("Acknowledge all {}", together) : "Acknowledge";
    const bool hasFields = mustGiveName(audience) || together > 1;
    const std::string form = laneForm(
        incident.lane, "ack",
        fmt::format(R"({}{}{}{}<button class="quiet">{}</button>)", hiddenField("incident", incident.id),
                    hiddenField("alike", together > 1 ? formatInstant(asOf) : ""), nameField(audience),
                    hasFields ? std::string_view(optionalNoteField) : "", caption),
        audience);
    return mustGiveName(audience) ? foldedForm(caption + "…", incident, form) : form;
}

std::string incidentStory(const Incident& incident, const Lane& lane, const Times& times,
                          const Audience& audience) {
    constexpr std::size_t mostRemarks = 6;
    std::string when =
        fmt::format("Opened {}, {}", times.brief(incident.openedAt), times.ago(incident.openedAt));
    if (!incident.isOpen())
        when = fmt::format("{} to {}, for {}", times.brief(incident.openedAt), times.brief(incident.closedAt),
                           lengthInWords(incident.closedAt - incident.openedAt));
    if (audience.isPublic)
        return smallPrint(
            joinedParts({when, incident.acknowledgementAt(times.asOf) != nullptr ? "acknowledged" : ""}));

    const std::string cause = incident.causedByOutage ? "an outage of the server" : incident.causedBy;
    std::string html =
        smallPrint(joinedParts({when, withPrefix("caused by ", cause), errorOfIncident(incident, lane)}));
    const std::span<const Remark> remarks = incident.remarks;
    if (remarks.size() > mostRemarks)
        html += smallPrint(fmt::format("`stillgreen incidents` has {}.",
                                       counted(remarks.size() - mostRemarks, "earlier note")));
    for (const Remark& remark : remarks.last(std::min(remarks.size(), mostRemarks)))
        html += remarkInHtml(remark, times);
    return html;
}

std::string noteForm(const Incident& incident, const Audience& audience) {
    if (!audience.mayNote)
        return "";
    return foldedForm(
        "Add a note", incident,
        laneForm(
            incident.lane, "note",
            hiddenField("incident", incident.id) + nameField(audience) +
                R"(<input name="note" aria-label="New note" maxlength="1000" required><button>Save the note</button>)",
            audience));
}

std::string pager(const PageUrl& firstPage, std::size_t skipped, std::size_t shown, std::size_t total,
                  const Audience& audience) {
    if (shown == total)
        return "";
    std::string html;
    if (shown > 0)
        html = fmt::format("<span>{} to {} of {}</span>", skipped + 1, skipped + shown, total);
    if (skipped > 0)
        html += link(firstPage, "First", audience);
    if (skipped + shown < total)
        html += link(firstPage.with("skip", std::to_string(skipped + shown)), "Next", audience);
    return "<nav>" + html + "</nav>";
}

} // namespace stillgreen::web
