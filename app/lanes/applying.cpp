#include "app/lanes/applying.h"

#include "app/lanes/lanes_file.h"
#include "app/present/lane_words.h"
#include "core/base/byte_stream.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/reconcile/inputs.h"
#include "core/reconcile/pauses.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <ranges>

namespace stillgreen {
namespace {

using ChangeKind = Applied::Change::Kind;

/// Works out the events that a lanes file calls for. Its functions throw a Refusal whose path points into
/// that file.
class ApplyPlan {
public:
    ApplyPlan(const Fleet& known, std::span<const std::string> lanesWithRuns, const ApplyOptions& options)
        : known_(known), options_(options) {
        for (const std::string& id : lanesWithRuns)
            after_.try_emplace(id);
        for (const LanePointer& lane : known.lanes) {
            byId_.emplace(lane->id(), lane.get());
            for (const std::string& id : lane->formerIds())
                byId_.emplace(id, lane.get());
            if (lane->retiredAt(options.at))
                after_.erase(lane->id());
            else
                after_[lane->id()] = lane->settingsAt(options.at).needs;
        }
    }

    Applied applied;
    std::vector<Event> events;

    void take(const LanesFile& file) {
        applied = {file.name, file.lanes.size(), {}, {}, options_.dryRun};
        applied.notes = file.notes;
        applied.today = dayOf(options_.at, Zone());
        planHolidays(file);
        events.reserve(events.size() + file.lanes.size());
        applied.changes.reserve(file.lanes.size());
        std::set<std::string_view> listed;
        for (const auto& [id, given] : file.lanes) {
            listed.insert(id);
            planLane(id, given);
        }
        for (const LanePointer& lane : known_.lanes) {
            const Declaration* declared = liveDeclarationOf(lane.get());
            if (declared != nullptr && declared->managedBy == file.name && !listed.contains(lane->id()))
                planLeftOver(lane->id());
        }
        for (const auto& [id, given] : file.lanes)
            if (given.given.contains("needs"))
                requireInputs(id, given.values.needs);
        requireNoCycle();
    }

private:
    [[noreturn]] static void refuse(ProblemCode code, std::string path, std::string message,
                                    std::string help) {
        throw Refusal({code, std::move(message), {.path = "lanes." + std::move(path)}, std::move(help)});
    }

    const Lane* find(const std::string& id) const {
        const auto found = byId_.find(id);
        return found != byId_.end() ? found->second : nullptr;
    }

    /// The declaration in force for `lane`. Null if `lane` is null, retired or undeclared.
    const Declaration* liveDeclarationOf(const Lane* lane) const {
        if (lane == nullptr || lane->retiredAt(options_.at))
            return nullptr;
        return declarationAt(*lane, options_.at);
    }

    /// Stores each list that differs. Another file may repeat a list, but not change it. Pruning gives up
    /// this file's claim to a list that it no longer has. The list stays, since lanes and routes may use it.
    void planHolidays(const LanesFile& file) {
        std::vector<HolidayList> after;
        for (const HolidayList& given : file.holidays) {
            const HolidayList* stored = known_.holidays.versionAt(given.name, options_.at);
            if (stored != nullptr && stored->days == given.days)
                continue;
            if (stored != nullptr && !stored->managedBy.empty() && stored->managedBy != file.name)
                throw Refusal({ProblemCode::DuplicateId,
                               fmt::format("the holidays {} are managed by {}, and have other days there",
                                           inQuotes(given.name), inQuotes(stored->managedBy)),
                               {.path = "holidays." + given.name},
                               "Leave the list out here to use that one, or give this one another name."});
            Applied::HolidayChange change{given.name, stored == nullptr};
            const std::span<const Day> before = stored != nullptr ? stored->days : std::span<const Day>();
            std::ranges::set_difference(given.days, before, std::back_inserter(change.added));
            std::ranges::set_difference(before, given.days, std::back_inserter(change.removed));
            applied.holidays.push_back(std::move(change));
            events.emplace_back(
                after.emplace_back(HolidayList{given.name, options_.at, given.days, file.name}));
        }
        for (const std::string_view name : known_.holidays.names()) {
            const HolidayList& stored = *known_.holidays.versionAt(name, options_.at);
            if (std::ranges::count(after, name, &HolidayList::name) == 0)
                after.push_back(stored);
            const bool isListed = std::ranges::count(file.holidays, name, &HolidayList::name) > 0;
            if (options_.prune && !isListed && stored.managedBy == file.name)
                events.emplace_back(HolidayList{stored.name, options_.at, stored.days});
        }
        holidays_ = HolidayLists(std::move(after));
    }

    void requireSoundCalendar(const std::string& id, LaneSettings settings) const {
        holidays_.giveTo(settings.schedule, options_.at);
        const Result<void> sound = holidays_.require(settings.schedule.timing().holidays).and_then([&] {
            return requireUnexcusedDueTime(settings, options_.at);
        });
        if (!sound)
            refuse(sound.error().code, id + '.' + sound.error().where.path, sound.error().message,
                   sound.error().help);
    }

    void planLane(const std::string& id, const SettingsPatch& given) {
        const Lane* lane = find(id);
        if (lane != nullptr && lane->id() != id)
            refuse(ProblemCode::DuplicateId, id,
                   fmt::format("the lane {} is now called {}", inQuotes(id), inQuotes(lane->id())),
                   "Give it that id here too.");
        const Declaration* declared = liveDeclarationOf(lane);
        if (declared != nullptr && !declared->managedBy.empty() && declared->managedBy != applied.name)
            refuse(ProblemCode::DuplicateId, id,
                   fmt::format("the lane {} is managed by {}", inQuotes(id), inQuotes(declared->managedBy)),
                   "To move it, take it out of that file and apply that with --prune.");

        // A lane that an import or a source declares keeps that declaration, and the file only overlays it.
        const bool isFed = declared != nullptr && !declared->system.empty();
        const LaneSettings wanted = given.appliedTo(isFed ? declared->settings : LaneSettings());
        requireSoundCalendar(id, wanted);
        after_[id] = wanted.needs;
        const std::size_t planned = events.size();
        const bool isDeclaredSo =
            declared != nullptr && declared->settings == wanted && declared->managedBy == applied.name;
        if (!isFed && !isDeclaredSo)
            events.emplace_back(Declaration{.lane = id,
                                            .at = options_.at,
                                            .settings = wanted,
                                            .chosen = chosenKeys(given),
                                            .managedBy = applied.name});

        const SettingsPatch inForce = lane != nullptr ? lane->overlayAt(options_.at) : SettingsPatch();
        SettingsPatch overlay = isFed ? given : SettingsPatch();
        // Settings that agree need an overlay only where an import could change them.
        const bool needsOtherKeys =
            inForce.given != overlay.given && (!isFed || isDeclaredByImports(*declared));
        if (needsOtherKeys || (isFed && lane->settingsAt(options_.at) != wanted)) {
            std::ranges::set_difference(inForce.given, overlay.given,
                                        std::inserter(overlay.withdrawn, overlay.withdrawn.end()));
            events.emplace_back(
                Overlay{id, options_.at, std::make_shared<const SettingsPatch>(std::move(overlay))});
        }
        if (declared == nullptr)
            applied.changes.push_back({id, ChangeKind::Added, LaneSettings(), wanted});
        else if (events.size() > planned)
            applied.changes.push_back({id, ChangeKind::Changed, lane->settingsAt(options_.at), wanted});
    }

    void planLeftOver(const std::string& id) {
        if (!options_.prune) {
            applied.leftOver.push_back(id);
            return;
        }
        events.emplace_back(Mark{EventKind::Retire, id, options_.at});
        applied.changes.push_back({id, ChangeKind::Retired});
        after_.erase(id);
    }

    void requireInputs(const std::string& id, std::span<const std::string> needs) const {
        for (const std::string& input : needs) {
            if (const Lane* lane = find(input); after_.contains(lane != nullptr ? lane->id() : input))
                continue;
            const auto ids = std::views::keys(after_);
            refuse(ProblemCode::UnknownLane, fmt::format("{}.needs.{}", id, &input - needs.data()),
                   "there is no lane " + inQuotes(input),
                   didYouMean(input, std::vector<std::string_view>(ids.begin(), ids.end()),
                              "Declare it, in this file or before it."));
        }
    }

    /// Refuses a cycle of `needs`. The ledger would refuse one too, but not in a dry run, and without saying
    /// where in the file it is.
    void requireNoCycle() const {
        std::deque<Lane> lanes;
        std::vector<const Lane*> pointers;
        for (const auto& [id, needs] : after_) {
            if (needs.empty())
                continue;
            LaneEvents own{{Declaration{id, options_.at, {.needs = needs}}}};
            if (const Lane* lane = find(id))
                own.formerIds.assign(lane->formerIds().begin(), lane->formerIds().end());
            pointers.push_back(&lanes.emplace_back(id, std::move(own)));
        }
        orRefuse(NeedsGraph(std::move(pointers)).requireNoCycle());
    }

    const Fleet& known_;
    const ApplyOptions& options_;
    HolidayLists holidays_; ///< The lists as they will be once the file is applied.
    std::unordered_map<std::string_view, const Lane*> byId_;
    /// The `needs` of each lane that will exist once the file is applied.
    std::map<std::string, std::vector<std::string>> after_;
};

/// The settings that differ, each with its value before and after, or null where that is the default.
Json differencesOf(const Applied::Change& change) {
    const Json before = toJson(patchOf(change.before));
    const Json after = toJson(patchOf(change.after));
    Json differences = Json::object();
    for (const std::string_view each : settingKeys())
        if (const std::string key(each); before.value(key, Json()) != after.value(key, Json()))
            differences[key] = {{"before", before.value(key, Json())}, {"after", after.value(key, Json())}};
    return differences;
}

/// `27 days; the next are 2026-12-25, 2026-12-28 and 4 more`.
std::string daysInWords(const std::vector<Day>& days, Day today) {
    constexpr std::size_t mostNamed = 5;
    if (days.size() <= mostNamed)
        return days.empty() ? "no day" : listed(transformed(days, formatDay));
    const std::vector ahead(std::ranges::lower_bound(days, today), days.end());
    if (ahead.empty())
        return counted(days.size(), "day") + ", all in the past";
    return fmt::format("{}, with {} to come", counted(days.size(), "day"),
                       listed(transformed(ahead, formatDay), "and", mostNamed));
}

std::vector<Line> holidayLines(const Applied& applied) {
    std::vector<Line> lines;
    for (const Applied::HolidayChange& change : applied.holidays) {
        lines.emplace_back(fmt::format("{} holidays {}", change.isNew ? '+' : '~', change.name),
                           change.isNew ? Tone::Good : Tone::Warning);
        if (change.isNew || !change.added.empty())
            lines.emplace_back("    added: " + daysInWords(change.added, applied.today));
        if (!change.removed.empty())
            lines.emplace_back("    removed: " + daysInWords(change.removed, applied.today));
    }
    return lines;
}

Page appliedPage(const Applied& applied) {
    std::vector<Line> lines = holidayLines(applied);
    std::array<std::size_t, 3> counts{};
    for (const Applied::Change& change : applied.changes) {
        const auto kind = static_cast<std::size_t>(change.kind);
        ++counts.at(kind);
        lines.emplace_back(fmt::format("{} {}", "+~-"[kind], change.lane),
                           std::array{Tone::Good, Tone::Warning, Tone::Bad}.at(kind));
        const Json differences = differencesOf(change);
        for (const auto& [key, values] : differences.items()) {
            const std::string after = settingInWords(values["after"]);
            if (change.kind == ChangeKind::Added)
                lines.emplace_back(fmt::format("    {}: {}", key, after));
            else
                lines.emplace_back(
                    fmt::format("    {}: {} → {}", key, settingInWords(values["before"]), after));
        }
        if (change.kind == ChangeKind::Changed && differences.empty())
            lines.emplace_back("    the same settings, from this file now", Tone::Muted);
    }
    Page page;
    page.paragraph(std::move(lines));
    const std::string added = counted(counts[0], "lane");
    if (!applied.changesAnything())
        page.line(fmt::format("Nothing to change: the ledger agrees with {}, which has {}.", applied.name,
                              counted(applied.lanes, "lane")));
    else if (applied.changes.empty())
        page.line(fmt::format("{} the holidays, and no lane.", applied.dryRun ? "Would change" : "Changed"));
    else if (applied.dryRun)
        page.line(fmt::format("Would add {}, change {} and retire {}.", added, counts[1], counts[2]));
    else
        page.line(fmt::format("Added {}, changed {} and retired {}.", added, counts[1], counts[2]));
    if (!applied.leftOver.empty())
        page.line({fmt::format("No longer in the file, and still watched: {}. --prune retires them.",
                               listed(applied.leftOver)),
                   Tone::Warning});
    return page;
}

} // namespace

Result<Applied> applyLanesFile(const Ledger& ledger, const Input& file, const ApplyOptions& options,
                               Instant now) {
    const Fleet known = TRY(emptyIfAbsent(ledger.read({.from = now, .to = now, .settingsOnly = true})));
    ApplyPlan plan(known, TRY(emptyIfAbsent(ledger.lanesWithRuns())), options);
    std::string name;
    if (file.name != displayName("-"))
        name = std::filesystem::path(file.name).stem().string();
    const auto readCalendar = [&](const std::string& path) {
        return readInput(std::filesystem::path(file.name).parent_path() / path, options.encoding);
    };
    TRY(yaml::decodeFile(file.name, file.text, [&](const json::Value& root) {
        plan.take(readLanesFile(root, name, readCalendar));
    }));
    if (!options.dryRun && !plan.events.empty())
        TRY(ledger.append(std::move(plan.events), now));
    return std::move(plan.applied);
}

Report report(const Applied& applied) {
    const auto changeJson = [](const Applied::Change& change) -> Json {
        return {{"lane", change.lane},
                {"change", nameList("added", "changed", "retired").at(static_cast<std::size_t>(change.kind))},
                {"settings", differencesOf(change)}};
    };
    const auto holidaysJson = [](const Applied::HolidayChange& change) -> Json {
        return {{"name", change.name},
                {"change", change.isNew ? "added" : "changed"},
                {"added", json::arrayOf(change.added, formatDay)},
                {"removed", json::arrayOf(change.removed, formatDay)}};
    };
    return {[&] { return appliedPage(applied); },
            [&, changeJson, holidaysJson]() -> Json {
                return {{"name", applied.name},
                        {"dryRun", applied.dryRun},
                        {"changes", json::arrayOf(applied.changes, changeJson)},
                        {"holidays", json::arrayOf(applied.holidays, holidaysJson)},
                        {"leftOver", applied.leftOver}};
            }};
}

} // namespace stillgreen
