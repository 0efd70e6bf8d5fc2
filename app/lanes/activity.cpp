#include "app/lanes/activity.h"

#include "core/base/text.h"
#include "core/decisions/entries.h"
#include "core/json/array.h"
#include "core/ledger/decoder.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

/// The overloads of `noteOn` give the note that is listed for each kind of change.
std::string noteOn(const auto& /*other*/) {
    return {};
}

std::string noteOn(const Mark& mark) {
    return mark.note;
}

std::string noteOn(const Remark& remark) {
    if (remark.isWithdrawal)
        return remark.note.empty() ? "taken back" : "taken back: " + remark.note;
    return remark.note;
}

std::string noteOn(const Overlay& overlay) {
    SettingsPatch::Keys keys = overlay.settings->given;
    keys.insert(overlay.settings->withdrawn.begin(), overlay.settings->withdrawn.end());
    return fmt::to_string(fmt::join(keys, ", "));
}

std::string noteOn(const Run& run) {
    const std::string_view outcome = run.endedAt ? nameOf(run.outcome) : "started";
    return fmt::format("{}{}{}", outcome, run.summary.empty() ? "" : ": ", run.summary);
}

std::string noteOn(const HolidayList& list) {
    return fmt::format("{}: {}", list.name, counted(list.days.size(), "day"));
}

std::string noteOn(const Rename& rename) {
    return fmt::format("{} to {}", rename.from, rename.to);
}

std::string noteOn(const Dashboard& dashboard) {
    return fmt::format("{}: {}", dashboard.name, nameOf(dashboard.verdict));
}

std::string noteOn(const Fact& fact) {
    return (fact.retracted ? "retracted: " : "") + fact.sentence();
}

std::string noteOn(const Decision& decision) {
    return (decision.retired ? "retired: " : "") + decision.label;
}

std::string noteOn(const Approval& approval) {
    return fmt::format("{}: {}", nameOf(approval.stage), approval.action);
}

std::string noteOn(const EntryPointer& entry) {
    return entry->visit([](const auto& content) { return noteOn(content); });
}

Activity::Change changeFrom(const Event& event) {
    const auto* rename = std::get_if<Rename>(&event);
    const auto* remark = std::get_if<Remark>(&event);
    return {.at = instantOf(event),
            .by = actorOf(event),
            .action = kindOf(event),
            .lane = rename != nullptr ? rename->to : std::string(laneOf(event)),
            .note = std::visit([](const auto& content) { return noteOn(content); }, event),
            .name = remark != nullptr ? remark->name : ""};
}

Json activityJson(const Activity& activity) {
    return json::arrayOf(activity.changes, [](const Activity::Change& change) -> Json {
        return {{"at", toJson(change.at)},         {"by", change.by},
                {"action", nameOf(change.action)}, {"lane", textOrNull(change.lane)},
                {"note", textOrNull(change.note)}, {"name", textOrNull(change.name)}};
    });
}

Page activityPage(const Activity& activity) {
    if (activity.changes.empty())
        return Page().line("No change by a person is recorded.");
    Page::Table table{{"When", "By", "Action", "Lane", "Note"}};
    for (const Activity::Change& change : activity.changes) {
        Line by(change.by);
        if (!change.name.empty())
            by.add(" as " + inQuotes(change.name), Tone::Muted);
        table.rows.push_back({activity.times.brief(change.at), std::move(by), nameOf(change.action),
                              change.lane, change.note});
    }
    return Page().table(std::move(table));
}

} // namespace

Result<Activity> activityOf(const Workspace& workspace, const StatusQuery& query,
                            std::optional<Instant> from) {
    const Ledger* ledger = workspace.ledger();
    if (ledger == nullptr)
        return fail({ProblemCode::Usage,
                     "only a ledger records who did what",
                     {.file = workspace.name()},
                     "Import this file into a ledger, and ask that."});
    Activity activity{{workspace.instant(query.asOf, query.now), query.zone}};
    std::set<std::string> wanted;
    if (!query.lanes.empty()) {
        const Instant asOf = activity.times.asOf;
        const auto fleet = TRY(workspace.fleet({asOf, asOf, query.lanes}));
        for (const std::string& id : query.lanes)
            wanted.insert(fleet->lane(id)->id());
    }

    const Renames renames = TRY(ledger->renames());
    StoredEventDecoder decoder;
    Sequence position = 0;
    TRY(ledger->dump([&](std::string_view line) {
        ++position;
        if (!mayNameActor(line))
            return;
        Activity::Change change = changeFrom(decoder.decode(position, line));
        change.lane = renames.currentId(change.lane);
        const bool isInSpan =
            change.at >= from.value_or(distantPast) && change.at <= query.asOf.value_or(never);
        if (!change.by.empty() && isInSpan && (wanted.empty() || wanted.contains(change.lane)))
            activity.changes.push_back(std::move(change));
    }));
    // Of the changes at one instant, the one that was stored last comes first.
    std::ranges::reverse(activity.changes);
    std::ranges::stable_sort(activity.changes, std::ranges::greater{}, &Activity::Change::at);
    return activity;
}

Report report(const Activity& activity) {
    return {.page = [&] { return activityPage(activity); },
            .json = [&]() -> Json {
                return {{"activity", activityJson(activity)}};
            },
            .csv =
                [&] {
                    return csvOf(activityJson(activity),
                                 nameList("at", "by", "action", "lane", "note", "name"));
                },
            .asOf = activity.times.asOf};
}

} // namespace stillgreen
