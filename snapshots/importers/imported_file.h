#pragma once

#include "core/events/events.h"
#include "snapshots/importers/exclusion.h"
#include "snapshots/importers/listing.h"
#include "snapshots/importers/status_words.h"
#include "snapshots/read_options.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stillgreen {

/// What one file says of one job. Which lane that is, and what is new to a ledger, is decided later.
struct FoundJob {      // NOLINT(*.Padding): there is one for each job, so members are grouped by meaning.
    std::string lane;  ///< The proposed lane id. `identity` may lead to another.
    Identity identity; ///< Empty if the lane id alone identifies the job.

    std::optional<LaneSettings> settings; ///< Set only by a file that gives schedules.
    bool addsToSchedule = false;          ///< Another file may give the job more due times.
    std::optional<bool> paused;
    Gaps scheduleGaps;
    bool zoneIsAssumed = false; ///< The zone is a guess, which its runs' due times may show to be wrong.
    Instant createdAt = distantPast;
    std::optional<Instant> nextRunAt; ///< When its scheduler says that it will next run.
    Instant queuedFor = never;        ///< The earliest due time whose run is still waiting to start.
    /// How many failures in a row make its scheduler pause the job. Zero if that never happens.
    std::int64_t failuresThatPause = 0;

    /// Why the job may not be scheduled work, or empty. If set, the job is imported only if another file
    /// shows a schedule, or with `--all`.
    std::string whyUnscheduled;
    bool neverEnds = false; ///< The job is never seen to end, so not even `--all` imports it.
    /// The lanes that the job's runs could belong to, if there are several.
    std::vector<std::string> namesakes;

    bool isHistory = false; ///< The file lists the job's runs, even if there are none.
    std::vector<Run> runs;
    bool reusesIds = false;     ///< A retried run keeps its id.
    bool keepsStarts = false;   ///< A retried run keeps its start time.
    bool mayBeCutShort = false; ///< An interrupted run shows only as having fewer steps.
    /// Runs known only indirectly, as from a job's status. The ledger may have them under another id.
    std::vector<Run> secondHand;
    std::vector<std::string> stillOpen; ///< The ids of the runs that the file says are in progress.
    Gaps historyGaps;
    std::string whySwitchedOff; ///< Words that follow "switched off by its scheduler".
    std::string
        whyUnreadable; ///< Empty unless a part of the job's definition or of its runs could not be read.

    /// Records that the scheduler has stopped starting the job by itself, as in `for inactivity`.
    void switchOff(std::string why) {
        include(historyGaps, {Gap::SwitchedOff});
        whySwitchedOff = std::move(why);
    }
};

/// What a file shows of a dashboard. It becomes an event when the files are joined.
struct FoundDashboard {
    std::string name;
    bool isNamedByFile = false;     ///< If false, `name` is only that of the system, such as `Gatus`.
    std::optional<Verdict> verdict; ///< Empty if the file is no dashboard.
    std::vector<Tile> tiles;
    /// Uptime Kuma gives the states of its monitors in one answer and their names in another, both by id.
    std::map<std::string, Tile> statesById;
    std::map<std::string, Tile> namesById;

    /// Counts one part of the dashboard, which is healthy only if every part is.
    void count(bool isHealthy) {
        verdict = isHealthy ? verdict.value_or(Verdict::Healthy) : Verdict::Attention;
    }
    /// Counts a part that is also a tile.
    void add(Tile tile) {
        count(tile.verdict == Verdict::Healthy);
        tiles.push_back(std::move(tile));
    }
};

/// A summary of how one file was read, to show to the user.
struct Reading {
    std::string file;
    std::string_view format; ///< The importer's name.
    std::string_view title;
    std::size_t lanes = 0;
    std::size_t runs = 0;
    std::size_t dashboards = 0;
    std::size_t entries = 0;               ///< Facts, decisions and the like.
    std::vector<std::string> notes;        ///< What was left out or assumed, and why.
    std::vector<Problem> skipped;          ///< The entries that `--skip-bad` passed over.
    std::vector<std::string> linesToPaste; ///< A crontab's jobs with `stillgreen run` in front.
};

/// Shows that an entry of a file has been accounted for: it was used, left out by a rule, or made a doubt.
/// Only ImportedFile can make one, and whatever reads an entry has to return one, so code that drops an entry
/// by accident does not compile.
class Accounted {
    friend class ImportedFile;
    explicit Accounted() = default;
};

/// What an importer makes of one file.
class ImportedFile {
public:
    ImportedFile(std::string file, ReadOptions options);

    const ReadOptions& options() const { return options_; }

    Reading reading;
    std::deque<FoundJob> jobs;
    std::vector<Event> events; ///< Events that can be stored as they are.
    /// The names of the tasks that failed, by their job's name and their run's id. The run may be in another
    /// file.
    std::map<std::pair<std::string, std::string>, std::set<std::string>> failedTasks;
    FoundDashboard dashboard;
    std::string warning; ///< The words with which the source marked this answer as partial, if it did.
    /// When the file's content was captured. An importer may set a lower bound.
    Instant capturedAt = distantPast;

    Instant writtenAt = distantPast;
    bool knowsCapture = false;         ///< The file itself says when it was captured.
    std::optional<Instant> ownInstant; ///< The instant that the file asks about.

    /// The scheduler that the file comes from. A list of runs is also evidence about the jobs of that
    /// scheduler that it does not mention.
    std::string_view system;
    bool listsRuns = false;
    Instant oldestRun = never;
    bool newestFirst = true;       ///< Runs are listed newest first, so truncation drops the oldest.
    bool continuesEarlier = false; ///< Whatever is older than this file has been imported before.
    importers::Listing jobList;
    importers::Listing runList;
    importers::Listing taskList;
    Gaps historyGaps; ///< Gaps that apply to every lane that the file covers.

    /// The name under which a ledger remembers the file's system: `system`, or else the format, plus any
    /// prefix.
    std::string systemName() const;

    /// The job of that name, added if it is new. `key` tells jobs of one name apart.
    FoundJob& job(std::string_view name, std::string_view key = {});

    /// Runs `read` on one row or item. A Refusal from it ends the import. Under `--skip-bad` the entry is
    /// skipped instead, and the file is marked as incomplete.
    void attempt(const std::function<Accounted()>& read, std::size_t line = 0);
    void reject(Problem problem);

    /// Runs `read` on an entry that is known to be about `job`. A Refusal from it marks that job as
    /// unreadable, and leaves the others alone. A limit, or an ambiguous time that a flag would resolve,
    /// still ends the import.
    Accounted readOf(FoundJob& job, const std::function<Accounted()>& read);

    // These are the ways in which an entry can be accounted for.

    /// The entry was a definition of `job`, which has been filled in.
    static Accounted defined(const FoundJob& /*job*/) { return Accounted(); }
    /// Adds a run that has its times and its outcome. Throws a Refusal.
    Accounted addRun(FoundJob& job, Run run, std::size_t line = 0);
    /// Adds a run that has the times which its entry gave, with the outcome that `status` means. A failure is
    /// kept even with no time, and a success needs its end. Throws a Refusal.
    Accounted addRun(FoundJob& job, Run run, std::string_view status, const StatusWords& words);
    Accounted addEvent(Event event);
    /// Makes the job `unobserved`, with that cause.
    static Accounted unreadable(FoundJob& job, std::string cause);
    Accounted leaveOut(Exclusion rule, std::string_view name = {});
    /// The entry is part of something that is accounted for later, as a log line is part of a run.
    static Accounted partOfLater() { return Accounted(); }

    /// Checks a run, redacts it, and links it to this file if it has no link. Throws a Refusal.
    Run checked(Run run, std::size_t line = 0);

    void note(std::string text);
    /// Counts an omitted item. Omissions with the same reason share one note, which names a few of them. This
    /// does not account for an entry.
    void noteOmission(std::string_view noun, std::string_view why, std::string_view name = {});

    /// The zone for schedules that name none: `--tz`, or else `usual`, in which case a note says so.
    std::string zoneOfSchedules(const Zone& usual);

    /// Parses the schedule of `job`. An expression that we cannot evaluate is left out with a note, and gives
    /// the job the gap `unknown_schedule`. One that is never due gives no gap, since such a job is run by
    /// hand. Throws a Refusal for an unknown zone.
    Schedule follow(Timing timing, FoundJob& job);

    /// Accounts for the finished runs that lacked a time, once `capturedAt` is known.
    void settleUndatedRuns();

    /// Turns what was left out into notes.
    void finishNotes();

private:
    struct Omission {
        std::size_t count = 0;
        std::set<std::string> names;
    };

    ReadOptions options_;
    std::string link_;
    std::map<std::string, std::size_t, std::less<>> positions_;
    std::map<std::pair<std::string, std::string>, Omission> omissions_;
    std::vector<std::pair<FoundJob*, Run>> undated_;
};

} // namespace stillgreen
