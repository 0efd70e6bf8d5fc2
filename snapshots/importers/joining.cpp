#include "snapshots/importers/joining.h"

#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "core/reconcile/owing.h"
#include "snapshots/importers/coverage.h"
#include "snapshots/importers/cut_short.h"
#include "snapshots/importers/dashboards.h"
#include "snapshots/importers/doubts.h"
#include "snapshots/importers/failed_tasks.h"
#include "snapshots/importers/incomplete_inputs.h"
#include "snapshots/importers/lane_names.h"
#include "snapshots/importers/run_filter.h"
#include "snapshots/importers/scheduler_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <unordered_set>

namespace stillgreen::importers {
namespace {

/// Adds the due times of `more` to `settings`. Returns false if one lane cannot have both schedules.
bool addTo(LaneSettings& settings, const LaneSettings& more) {
    if (more.schedule.kind() == Schedule::Kind::None)
        return true;
    if (settings.schedule.kind() == Schedule::Kind::None) {
        settings = more;
        return true;
    }
    Timing timing = settings.schedule.timing();
    const Timing& other = more.schedule.timing();
    for (const auto list : {&Timing::cron, &Timing::calendar}) {
        std::vector<std::string>& expressions = timing.*list;
        expressions.insert(expressions.end(), (other.*list).begin(), (other.*list).end());
        // Sort them, so that reordering a file's lines is no change of schedule.
        std::ranges::sort(expressions);
        expressions.erase(std::ranges::unique(expressions).begin(), expressions.end());
    }
    const Result<Schedule> both = Schedule::from(timing);
    if (!both || other.tz != timing.tz || other.every != timing.every || other.rrule != timing.rrule)
        return false;
    settings.schedule = *both;
    settings.grace = std::max(settings.grace, more.grace);
    return true;
}

/// Turns what several files say of one lane into events.
class LaneJoiner {
public:
    LaneJoiner(const std::string& id, std::span<const Mention> mentions, const Lane* known, Joined& joined)
        : id_(id), mentions_(mentions), known_(known), joined_(joined) {}

    void add(const Coverage& coverage) {
        attachPauses();
        declareIfUnreadable();
        addSchedules(coverage);
        addNextDue();
        failRunsCutShort(mentions_, known_);
        addRuns();
        joined_.events.insert(joined_.events.end(), coverage.seen.begin(), coverage.seen.end());
    }

private:
    /// Gives settings to each pause that lacks them. A file may say that a job is paused and give no
    /// schedule, but a pause is only written together with a declaration.
    void attachPauses() {
        const auto scheduled = std::ranges::find_if(
            mentions_, [](const Mention& each) { return each.job->settings.has_value(); });
        for (const auto& [job, file] : mentions_) {
            if (job->settings || !job->paused)
                continue;
            if (scheduled != mentions_.end())
                scheduled->job->paused = job->paused;
            else if (known_ != nullptr && !known_->declarations().empty())
                job->settings = known_->declarations().back().settings;
            else if (*job->paused || has(job->historyGaps, Gap::SwitchedOff))
                job->settings = LaneSettings();
        }
    }

    /// Declares a lane for a job that could not be read, so that it shows as unobserved. A known lane keeps
    /// its settings.
    void declareIfUnreadable() {
        const bool isDeclared =
            (known_ != nullptr && (known_->existsAt(never) || known_->isRetiredByPersonAt(never))) ||
            std::ranges::any_of(mentions_,
                                [](const Mention& each) { return each.job->settings.has_value(); });
        for (const Mention& each : mentions_)
            if (!isDeclared && !each.job->whyUnreadable.empty() && each.job->runs.empty())
                each.job->settings = LaneSettings();
    }

    void addSchedules(const Coverage& coverage) {
        std::vector<Declaration> declarations;
        for (const auto& [job, file] : mentions_) {
            if (!job->settings)
                continue;
            if (known_ != nullptr && known_->isRetiredByPersonAt(file->capturedAt)) {
                file->noteOmission("schedule", "its lane was retired", id_);
                ++joined_.known;
            } else if (job->addsToSchedule && !declarations.empty()) {
                declarations.back().at = file->capturedAt;
                if (!addTo(declarations.back().settings, *job->settings)) {
                    file->noteOmission("schedule", "a lane has one zone and one kind of schedule", id_);
                    include(declarations.back().gaps, {Gap::UnknownSchedule});
                }
            } else if (job->settings->schedule.kind() == Schedule::Kind::Once && recurs()) {
                file->noteOmission("due time", "the lane has a recurring schedule already", id_);
            } else {
                Declaration declaration{.lane = id_,
                                        .at = file->capturedAt,
                                        .settings = *job->settings,
                                        .dated = false,
                                        .gaps = coverage.scheduleGaps,
                                        .system = file->systemName(),
                                        .firstDueAt = coverage.firstDueAt};
                declaration.at = freeInstant(declaration, *file);
                // Files that hold only schedules all get the same instant, so the one written last wins.
                if (!declarations.empty() && declarations.back().at == declaration.at &&
                    !file->options().capturedAt)
                    declarations.pop_back();
                if (job->paused)
                    setPause(*job->paused, declaration.at, *file);
                declarations.push_back(std::move(declaration));
            }
        }
        if (declarations.empty())
            return;
        if (known_ != nullptr) {
            keepChoices(declarations.front().at);
        } else if (Declaration first = declarations.front(); coverage.owedFrom < first.at) {
            first.at = coverage.owedFrom;
            first.dated = true;
            declarations.push_back(std::move(first));
        }
        joined_.events.insert(joined_.events.end(), declarations.begin(), declarations.end());
    }

    /// Whether a due time that the ledger knows of is still owed after this import. A scheduler may announce
    /// its next due time without having run the job at the last one.
    bool stillOwesEarlierDue(Instant at) const {
        const Instant due = known_ != nullptr ? owedByAnnouncement(*known_, Pauses(*known_, at), at) : never;
        if (due > at)
            return false;
        return std::ranges::none_of(mentions_, [&](const Mention& each) {
            return std::ranges::any_of(each.job->runs, [&](const Run& run) {
                return servesAnnounced(due, run, known_->settingsAt(at));
            });
        });
    }

    void addNextDue() {
        for (const auto& [job, file] : mentions_) {
            if (!has(job->scheduleGaps, Gap::UnknownSchedule) || !job->nextRunAt || job->paused == true)
                continue;
            const bool isKnown =
                known_ != nullptr && known_->announcedDueAt(file->capturedAt) == job->nextRunAt;
            if (!isKnown && !stillOwesEarlierDue(file->capturedAt))
                joined_.events.emplace_back(NextDue{id_, file->capturedAt, *job->nextRunAt});
        }
    }

    void addRuns() {
        RunFilter filter(known_);
        for (const Mention& each : mentions_)
            filter.keepOpen(each.job->stillOpen);
        for (const auto list : {&FoundJob::runs, &FoundJob::secondHand}) {
            for (const auto& [job, file] : mentions_) {
                for (Run& run : job->*list) {
                    run.lane = id_;
                    if (job->keepsStarts)
                        filter.tellRetryApart(run);
                    const bool isFirstHand = list == &FoundJob::runs;
                    const bool isNew =
                        isFirstHand ? filter.admit(run, job->reusesIds) : filter.admitSecondHand(run);
                    if (isNew || isFirstHand)
                        ++file->reading.runs;
                    if (isNew)
                        joined_.events.emplace_back(std::move(run));
                    else
                        ++joined_.known;
                }
                job->*list = std::vector<Run>();
            }
        }
        std::ranges::move(filter.endsOfReplacedAttempts(id_), std::back_inserter(joined_.events));
    }
    bool recurs() const {
        const auto isRecurring = [](const LaneSettings& settings) {
            return settings.schedule.kind() == Schedule::Kind::Clock ||
                   settings.schedule.kind() == Schedule::Kind::Interval;
        };
        return (known_ != nullptr && isRecurring(known_->settingsAt(never))) ||
               std::ranges::any_of(mentions_, [&](const Mention& each) {
                   return each.job->settings && isRecurring(*each.job->settings);
               });
    }

    /// The instant for a new declaration: the file's capture time, moved past any different declaration that
    /// the ledger has then. That happens when a file is imported again with other options.
    Instant freeInstant(const Declaration& declaration, const ImportedFile& file) const {
        Instant at = file.capturedAt;
        if (known_ != nullptr && !file.options().capturedAt)
            for (const Declaration& each : known_->declarations())
                if (each.at == at && (each.settings != declaration.settings || each.gaps != declaration.gaps))
                    at += tick;
        return at;
    }

    /// Copies the settings that a person gave to `lane add` into an overlay, so that the imported declaration
    /// does not undo them.
    void keepChoices(Instant at) {
        const auto declared = known_->declarations();
        const auto later = std::ranges::upper_bound(declared, at, {}, &Declaration::at);
        if (later == declared.begin())
            return;
        const Declaration& last = *std::prev(later);
        const SettingsPatch inForce = known_->overlayAt(at);
        SettingsPatch choices{WrittenSettings::of(last.settings), {last.chosen.begin(), last.chosen.end()}};
        choices.add(inForce);
        if (choices.given != inForce.given)
            joined_.events.emplace_back(
                Overlay{id_, at, std::make_shared<const SettingsPatch>(std::move(choices))});
    }

    /// The ids of the pauses in force at `at` that a scheduler began and not a person, including those of
    /// this import.
    std::vector<std::string> sourcePausesAt(Instant at) const {
        std::vector<std::string> ids = begunHere_;
        for (const Pause& pause : known_ != nullptr ? known_->pauses() : std::span<const Pause>())
            if (!pause.source.empty() && pause.isInForceAt(at) && !endedHere_.contains(pause.id))
                ids.push_back(pause.id);
        return ids;
    }

    /// When the ledger last heard from the job's scheduler, if that was after `at`; else `never`.
    Instant laterImportThan(Instant at) const {
        if (known_ == nullptr)
            return never;
        Instant last = known_->lastSeenBy(never).value_or(distantPast);
        for (const Declaration& each : known_->declarations())
            if (!each.system.empty())
                last = std::max(last, each.at);
        return last > at + clockTolerance ? last : never;
    }

    /// Begins or ends the scheduler's pause of the lane. A person's pause is never ended. If the ledger has
    /// heard of the job since the file was captured, the pause lasts only until then.
    void setPause(bool isPaused, Instant at, const ImportedFile& file) {
        std::vector<std::string> inForce = sourcePausesAt(at);
        if (isPaused && inForce.empty()) {
            const Mark pause = withId({.kind = EventKind::Pause,
                                       .lane = id_,
                                       .at = at,
                                       .until = laterImportThan(at),
                                       .source = file.systemName()});
            begunHere_.push_back(pause.id);
            joined_.events.emplace_back(pause);
        } else if (!isPaused && !inForce.empty()) {
            begunHere_.clear();
            endedHere_.insert(inForce.begin(), inForce.end());
            joined_.events.emplace_back(
                Mark{.kind = EventKind::Resume, .lane = id_, .at = at, .pauses = std::move(inForce)});
        }
    }

    const std::string& id_;
    std::span<const Mention> mentions_;
    const Lane* known_;
    Joined& joined_;
    std::vector<std::string> begunHere_;
    std::set<std::string> endedHere_;
};

void countOwnEvents(ImportedFile& file, DoubtCollector& doubts) {
    std::unordered_set<std::string_view> lanes;
    for (const Event& event : file.events) {
        lanes.insert(laneOf(event));
        if (std::holds_alternative<Run>(event))
            ++file.reading.runs;
        else if (std::holds_alternative<Dashboard>(event))
            ++file.reading.dashboards;
        else if (std::holds_alternative<std::shared_ptr<const Entry>>(event))
            ++file.reading.entries;
    }
    lanes.erase("");
    file.reading.lanes += lanes.size();
    if (!doubts.isIdle())
        for (const std::string_view lane : lanes)
            doubts.add(std::string(lane), file, nullptr);
}

/// Whether the lane is scheduled work, or was asked for.
bool isWanted(std::span<const Mention> mentions) {
    return std::ranges::any_of(mentions, [](const Mention& each) {
        return each.job->whyUnscheduled.empty() || (each.file->options().all && !each.job->neverEnds);
    });
}

void leaveOut(const std::string& id, const Mention& mention) {
    const auto& [job, file] = mention;
    file->noteOmission("job", job->whyUnscheduled + (job->neverEnds ? "" : "; --all takes such work too"),
                       id);
    const auto last = std::ranges::max_element(job->runs, {}, &Run::anchor);
    if (file->system == "systemd" && last != job->runs.end() && last->endedAt &&
        last->outcome == Outcome::Failed) {
        file->noteOmission("unit", "its last start failed, so the answer cannot be verified", id);
        include(file->historyGaps, {Gap::FailedUnit});
    }
}

/// Adds `seen` marks for the ledger's lanes that have never run, and that a list of their system's runs does
/// not name. Their absence from the list is evidence too.
Result<void> noteUnnamedLanes(std::span<const ImportedFile> files, const std::set<std::string_view>& named,
                              const KnownLanes& ledger, Joined& joined) {
    if (std::ranges::none_of(files, &ImportedFile::listsRuns))
        return {};
    std::vector<std::string> ids = TRY(ledger.withoutRuns());
    std::erase_if(ids, [&](const std::string& id) { return named.contains(id); });
    if (ids.empty())
        return {};
    for (const Fleet fleet = TRY(ledger.fleet(ids, files.front().capturedAt));
         const LanePointer& lane : fleet.lanes)
        if (lane->existsAt(files.back().capturedAt))
            std::ranges::move(coverageOf(lane->id(), {}, files, lane.get(), {}).seen,
                              std::back_inserter(joined.events));
    return {};
}

/// Joins the jobs of all the files, lane by lane.
class JobJoiner {
public:
    JobJoiner(std::span<ImportedFile> files, const KnownLanes& ledger, PollRules* poll, Instant oldestRun,
              DoubtCollector& doubts, Joined& joined)
        : files_(files), ledger_(ledger), poll_(poll), oldestRun_(oldestRun), doubts_(doubts),
          joined_(joined) {}

    Result<void> run() {
        const std::vector<Alias> known = TRY(ledger_.aliases());
        const std::vector<Alias> aliases = TRY(catching([&] { return nameLanes(files_, known, ledger_); }));
        for (ImportedFile& file : files_)
            for (FoundJob& job : file.jobs)
                for (const std::string& lane : job.namesakes.empty() ? std::vector{job.lane} : job.namesakes)
                    lanes_[lane].push_back({&job, &file});
        TRY(readKnownLanes());
        dropUnwanted();
        // Use only the listings of the last hour, since an older one may be from before a job was created.
        if (poll_ == nullptr)
            earlier_ = TRY(ledger_.listings(files_.back().capturedAt - std::chrono::hours(1)));

        for (const auto& [id, mentions] : lanes_) {
            TRY(joinLane(id, mentions));
            if (const auto alias = std::ranges::lower_bound(aliases, id, {}, &Alias::lane);
                alias != aliases.end() && alias->lane == id)
                joined_.events.emplace_back(*alias);
        }
        if (poll_ == nullptr)
            return noteUnnamedLanes(files_, named_, ledger_, joined_);
        noteAbsentLanes();
        return {};
    }

private:
    const Lane* knownLane(const std::string& id) const {
        return known_.contains(id) ? known_.at(id).get() : nullptr;
    }

    /// Reads each lane from the ledger, back to the oldest run that the files have of it. Lanes that go back
    /// about equally far are read together, so that one old run does not load every lane's history.
    Result<void> readKnownLanes() {
        const Instant captured = poll_ != nullptr ? poll_->at() : files_.front().capturedAt;
        std::map<int, std::pair<Instant, std::vector<std::string>>> groups;
        const auto add = [&](const std::string& id, Instant from) {
            const auto hours = std::chrono::floor<std::chrono::hours>(captured - from).count();
            auto& [earliest, ids] =
                groups
                    .try_emplace(static_cast<int>(std::bit_width<std::uint64_t>(hours)) / 3, from,
                                 std::vector<std::string>())
                    .first->second;
            earliest = std::min(earliest, from);
            ids.push_back(id);
        };
        for (const auto& [id, mentions] : lanes_) {
            Instant from = captured;
            for (const Mention& each : mentions)
                for (const auto list : {&FoundJob::runs, &FoundJob::secondHand})
                    for (const Run& run : each.job->*list)
                        from = std::min({from, run.anchor(), run.scheduledAt.value_or(never)});
            add(id, from);
        }
        if (poll_ != nullptr)
            for (const std::string& id : poll_->fedLanes())
                if (!lanes_.contains(id))
                    add(id, captured);

        // A renamed lane may be read twice, and then the later reading reaches further back.
        for (const auto& [reach, group] : groups) {
            for (const Fleet fleet = TRY(ledger_.fleet(group.second, group.first));
                 const LanePointer& lane : fleet.lanes) {
                known_[lane->id()] = lane;
                for (const std::string& id : lane->formerIds())
                    known_[id] = lane;
            }
        }
        return {};
    }

    void dropUnwanted() {
        std::erase_if(lanes_, [&](const auto& lane) {
            if (poll_ != nullptr && !poll_->holds(lane.second))
                return true;
            if (knownLane(lane.first) != nullptr || isWanted(lane.second))
                return false;
            for (const Mention& mention : lane.second)
                leaveOut(lane.first, mention);
            return true;
        });
    }

    Result<void> joinLane(const std::string& id, std::span<const Mention> mentions) {
        for (const auto& [job, file] : mentions)
            if (counted_.emplace(file, id).second)
                ++file->reading.lanes;
        const Lane* lane = knownLane(id);
        const std::string& currentId = lane != nullptr ? lane->id() : id;
        named_.insert(currentId);
        if (!doubts_.isIdle())
            for (const auto& [job, file] : mentions)
                doubts_.add(currentId, *file, job);
        if (poll_ != nullptr)
            TRY(poll_->prepare(currentId, mentions, lane));

        correctByRuns(mentions, lane);
        Joined own;
        Coverage coverage = coverageOf(currentId, mentions, files_, lane, earlier_);
        // The doubt about an unreadable job counts from the files' oldest run, so its lane has to exist by
        // then.
        const auto isUnreadable = [](const Mention& each) { return !each.job->whyUnreadable.empty(); };
        if (poll_ == nullptr && std::ranges::any_of(mentions, isUnreadable))
            coverage.owedFrom = std::min(coverage.owedFrom, oldestRun_);
        LaneJoiner(currentId, mentions, lane, own).add(coverage);
        if (poll_ != nullptr)
            poll_->keepNews(own.events, mentions, lane);
        std::ranges::move(own.events, std::back_inserter(joined_.events));
        joined_.known += own.known;
        return {};
    }

    void noteAbsentLanes() {
        for (const std::string& id : poll_->fedLanes()) {
            if (const Lane* lane = knownLane(id); lane != nullptr && !named_.contains(lane->id())) {
                std::ranges::move(poll_->newsOfAbsent(*lane), std::back_inserter(joined_.events));
                if (poll_->speaksOfAbsent())
                    ++joined_.known;
            }
        }
        joined_.known += named_.size();
    }

    std::span<ImportedFile> files_;
    const KnownLanes& ledger_;
    PollRules* poll_;
    Instant oldestRun_;
    DoubtCollector& doubts_;
    Joined& joined_;
    std::map<std::string, std::vector<Mention>> lanes_;
    std::unordered_map<std::string, LanePointer> known_;
    std::vector<ListingRead> earlier_;
    std::set<std::pair<const ImportedFile*, std::string_view>> counted_;
    std::set<std::string_view> named_;
};

/// The oldest run of all the files, whether a job has it or it is a plain event. `never` if there is none.
Instant oldestRunIn(std::span<const ImportedFile> files) {
    Instant oldest = never;
    for (const ImportedFile& file : files) {
        oldest = std::min(oldest, file.oldestRun);
        for (const Event& event : file.events)
            if (const auto* run = std::get_if<Run>(&event))
                oldest = std::min(oldest, run->anchor());
    }
    return oldest;
}

/// Makes an incomplete file that has no runs count from the oldest run of all the files. A row that was
/// skipped in it may have been a schedule, which bears on those runs.
void backdateInputsWithoutRuns(std::span<IncompleteInput> inputs, Instant oldestRun) {
    for (IncompleteInput& input : inputs)
        if (input.from && !input.through && !input.gaps.empty())
            input.from = std::min(*input.from, oldestRun);
}

Failure nothingFound(std::span<const Reading> readings) {
    if (readings.empty())
        return fail(ProblemCode::NothingFound, "it has no scheduled job");
    std::vector<Problem> reasons;
    for (const Reading& reading : readings) {
        Problem& reason = reasons.emplace_back(
            Problem{ProblemCode::NothingFound,
                    fmt::format("read as {}, this gives no lane, run or dashboard", reading.title),
                    {.file = reading.file},
                    fmt::to_string(fmt::join(reading.notes, " "))});
        reason.details = reading.skipped;
    }
    reasons.front().details.insert(reasons.front().details.end(), reasons.begin() + 1, reasons.end());
    return fail(reasons.front());
}

} // namespace

Result<Joined> join(std::vector<ImportedFile> files, const KnownLanes& ledger, PollRules* poll) {
    Joined joined;
    std::ranges::stable_sort(
        files, {}, [](const ImportedFile& file) { return std::pair(file.capturedAt, file.writtenAt); });
    TRY(addDashboardEvents(files));
    joinPages(files);
    failRunsWithFailedTasks(files);
    const std::vector<Doubt> knownDoubts = TRY(ledger.doubts());
    const std::string source = poll != nullptr ? poll->source() : "";
    const Instant oldestRun = oldestRunIn(files);
    DoubtCollector doubts(files, oldestRun, source, knownDoubts);
    const std::vector<IncompleteInput> knownInputs = TRY(ledger.incompleteInputs());
    std::vector<IncompleteInput> completeness;
    for (ImportedFile& file : files) {
        std::ranges::move(newsOfCompleteness(file, source, knownInputs), std::back_inserter(completeness));
        if (poll != nullptr)
            TRY(poll->admit(file));
        countOwnEvents(file, doubts);
        if (joined.events.empty())
            joined.events = std::move(file.events);
        else
            std::ranges::move(file.events, std::back_inserter(joined.events));
    }
    backdateInputsWithoutRuns(completeness, oldestRun);
    if (poll != nullptr ||
        std::ranges::any_of(files, [](const ImportedFile& file) { return !file.jobs.empty(); }))
        TRY(JobJoiner(files, ledger, poll, oldestRun, doubts, joined).run());
    else
        TRY(noteUnnamedLanes(files, {}, ledger, joined));
    std::ranges::move(std::move(doubts).news(), std::back_inserter(joined.events));
    for (ImportedFile& file : files) {
        if (file.listsRuns)
            joined.listings.push_back(listingOf(file));
        file.finishNotes();
        joined.readings.push_back(std::move(file.reading));
        joined.capturedAt = std::max(joined.capturedAt, file.capturedAt);
    }
    if (files.size() == 1)
        joined.ownInstant = files.front().ownInstant;
    if (joined.events.empty() && joined.known == 0)
        return nothingFound(joined.readings);
    std::ranges::move(completeness, std::back_inserter(joined.events));
    return joined;
}

} // namespace stillgreen::importers
