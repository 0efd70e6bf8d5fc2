#pragma once

#include "core/base/actor.h"
#include "core/events/gaps.h"
#include "core/events/lane_settings.h"
#include "core/events/messages.h"
#include "core/evidence/quality.h"
#include "core/evidence/record.h"

#include <span>
#include <variant>

/// The events that Stillgreen records: declarations of lanes, runs, pauses and the rest. Nothing stores a
/// lane's state. Every verdict is computed from a set of these events and an instant.
///
/// Events are plain values that any thread may copy. event_kinds.h reads and writes them as JSON.
namespace stillgreen {

/// Each kind has a row in event_kinds.cpp, which gives its name, its JSON and how a ledger treats it.
enum class EventKind {
    Pause,
    Resume,
    Retire,
    Seen, ///< An import listed the lane's runs up to this instant.
    Lane,
    Run,
    Dashboard,
    Horizon,
    Record,
    Alias,
    Log,
    Fact,
    Decision,
    Observation,
    Sighting,
    Commit,
    Approval,
    Audit,
    Set,
    Outage,
    Gone, ///< A complete listing of the scheduler's jobs no longer held the lane's job.
    Rename,
    Listing,
    Ack,
    Note,
    Message,
    Delivery,
    Undo,
    Doubt,
    Due,
    Incomplete,
    Lost, ///< The lane was in trouble when the ledger went back, and lost the span from `at` to `until`.
    Revoke,
    Uuid, ///< A lane's ping UUID was issued.
    Link, ///< A message's link to a lane was issued.
    Holidays,
};

/// All of a lane's settings from `at` on. Nothing carries over from an earlier declaration.
struct Declaration {
    std::string lane;
    Instant at;
    LaneSettings settings;
    bool dated = true; ///< False if the input gave no time, so that `at` is when it was read.
    /// The settings that a person gave to `lane add`. An import keeps them, as an overlay, when it declares
    /// the lane again.
    std::vector<std::string> chosen;
    Gaps gaps;
    std::string system;    ///< The scheduler that the lane was imported from, with the import's prefix.
    std::string managedBy; ///< The name of the lanes file that declared the lane.
    /// When the scheduler said that the job would first run. No run is expected earlier.
    std::optional<Instant> firstDueAt;
    std::string source; ///< For a polled lane, the id of the lane that records the polls of its source.
    Actor by;

    bool operator==(const Declaration&) const = default;
};

/// Overrides some of a lane's settings from `at` on. An overlay outlives later declarations, which is how a
/// person's choice survives an import.
struct Overlay {
    std::string lane;
    Instant at;
    /// Held by pointer, since every Event is as large as the largest kind.
    std::shared_ptr<const SettingsPatch> settings;
    Actor by;
};

/// All the days of one list of holidays, from `at` on. The first version also covers earlier instants.
struct HolidayList {
    std::string name;
    Instant at;
    std::vector<Day> days; ///< Sorted, with no repeats.
    std::string managedBy; ///< The name of the lanes file that gave the list.
    Actor by;
};

/// The size of a file that a job has to write.
struct FileSize {
    std::string path;
    std::int64_t bytes = 0;

    auto operator<=>(const FileSize&) const = default;
};

/// One execution of a lane, or a report of its start or its end alone. It has a start, an end, or both.
struct Run {
    std::string lane;
    std::string id; ///< Reports with one lane and id are one run. May be empty.
    std::optional<Instant> startedAt;
    std::optional<Instant> endedAt;
    Outcome outcome = Outcome::Failed; ///< Means nothing without `endedAt`.
    std::optional<Instant> scheduledAt;
    std::optional<Instant> validUntil;
    std::optional<std::int64_t> exitCode;
    std::string host;
    std::string url;
    std::string summary;
    std::string output;
    Metrics metrics;
    /// Which of the lane's keywords the full output had and lacked, before it was truncated or redacted. A
    /// keyword that is in neither list is looked for in `output`.
    std::vector<std::string> keywordsFound;
    std::vector<std::string> keywordsLacking;
    /// The sizes of the job's files at its last good run, which may be this one. A bad run copies them
    /// forward, so that a file which stays small is still compared with a good size.
    std::vector<FileSize> goodSizes;
    /// How the run was reported: `ping`, `post` (for `run --to`), `rest` or `mcp`. Empty if it was written
    /// directly to the ledger.
    std::string via;
    /// Random text that tells apart two identical pings that have no id and arrive in the same millisecond.
    std::string nonce;
    /// If the run is a poll: a fingerprint of the source's entry in the configuration.
    std::string configuration;
    std::optional<Instant> retryAt; ///< If the run is a poll that hit a rate limit: when the limit ends.
    bool outputIsCut = false;       ///< `output` is only a part of what the job wrote.
    bool fileIsTooSmall = false;    ///< The outcome is `preserved_local` because a file is too small.
    bool manual = false;            ///< Started by hand, and not by the scheduler.
    std::string recordId;           ///< The receipt's record, when the run comes from a snapshot.
    bool recordHasErrors = false;   ///< That record is invalid, so a success in it does not count.
    Actor by;

    /// The time by which runs are ordered and matched to due times: the start, or the end if no start is
    /// known.
    Instant anchor() const { return startedAt ? *startedAt : *endedAt; }
    Instant endOrNever() const { return endedAt.value_or(never); }
    Duration length() const { return endOrNever() - anchor(); }
    bool isOpenAt(Instant instant) const { return anchor() <= instant && instant < endOrNever(); }
    /// Whether the run was reported through a server. Such a report is lost while no server is listening.
    bool cameByPing() const { return via == "ping" || via == "post"; }
    /// Whether an AI agent reported the run, with nothing else to confirm it.
    bool cameFromAgent() const { return via == "mcp"; }
    bool isSkipped() const { return endedAt && outcome == Outcome::Skipped; }

    /// Whether the run is a result at `instant`: it had finished by then, and was not skipped.
    bool isResultAt(Instant instant) const { return endOrNever() <= instant && outcome != Outcome::Skipped; }

    auto operator<=>(const Run&) const = default;
};

/// An event about a lane that is not a run: a pause, a resumption, a retirement, or what an import found.
struct Mark {
    EventKind kind = EventKind::Seen; ///< Pause, Resume, Retire, Seen, Gone or Lost.
    std::string lane;
    Instant at;
    Instant until = never; ///< When a pause ends by itself, or the end of a lost span.
    Gaps gaps;             ///< For a `seen` mark: what the import could not show.
    /// For a planned pause: when it begins. For a `seen` mark that found no run: the instant from which runs
    /// have been expected.
    std::optional<Instant> from;
    std::string host; ///< For a retirement: if set, only this host is retired, and not the lane.
    std::string id;   ///< For a pause or a retirement: its id. `idOf` gives an id for any mark.
    /// The system that paused the lane, or the source that retired it. Empty if a person did.
    std::string source;
    /// For a resumption: the ids of the pauses that it ends. If empty, it ends all pauses, planned ones too.
    std::vector<std::string> pauses;
    /// For a `seen` mark with the gap `switched_off`: why the scheduler disabled the job.
    std::string cause;
    std::string note; ///< For a pause or a retirement: the reason that a person gave.
    Actor by;

    bool operator==(const Mark&) const = default;
};

/// The mark's own id, or else one made from its content. It is unique among the marks of one lane.
[[nodiscard]] std::string idOf(const Mark& mark);

/// Returns `pause` with its id filled in.
[[nodiscard]] Mark withId(Mark pause);

/// The next due time that a scheduler announced. It is stored for a job whose schedule we cannot evaluate.
struct NextDue {
    std::string lane;
    Instant at;
    Instant dueAt;
};

/// Records that an import could not read something about a lane. For each input, the latest doubt that has
/// taken effect replaces the earlier ones, so a doubt with no gaps clears them.
struct Doubt {
    std::string lane;
    Instant at;
    std::optional<Instant> from; ///< When the doubt takes effect, if that is before `at`.
    std::string input;           ///< The format of a file, or the lane of a source.
    Gaps gaps;
    std::string cause;

    Instant countsFrom() const { return std::min(at, from.value_or(at)); }
};

/// Records that rows of an input were skipped, or that it was marked as partial. The missing part could be
/// about any job, so this event belongs to no lane. For each input, the latest such event that has taken
/// effect replaces the earlier ones, so one with no gaps clears them.
struct IncompleteInput {
    Instant at;
    std::optional<Instant> from; ///< When the event takes effect, if that is before `at`.
    std::string input;           ///< The path of a file, or the lane of a source.
    std::string format;
    Gaps gaps;
    std::string cause;
    /// The lanes that the input named, and the end of its newest run. They identify a corrected copy of it.
    std::vector<std::string> lanes;
    std::optional<Instant> through;

    Instant countsFrom() const { return std::min(at, from.value_or(at)); }
};

/// Cancels a pause, a resumption or a retirement, as if it had never been recorded.
struct Undo {
    std::string lane;
    Instant at;
    std::string mark; ///< The id of the cancelled mark, from `idOf`.
    Actor by;
};

/// Gives a lane a new id. Events under either id, earlier or later, belong to the same lane.
struct Rename {
    std::string from;
    std::string to;
    Instant at;
    Actor by;
};

/// Records that an import read a scheduler's list of runs. A schedule that is imported soon afterwards is
/// checked against that list.
struct ListingRead {
    std::string system;
    Instant at;
    /// The list held every run back to here. `never` if it may lack the newest.
    Instant oldestRun = never;
    bool whole = false;
};

/// A person's acknowledgement of, or note on, the incident that is open at `at`. No state depends on it.
struct Remark {
    EventKind kind = EventKind::Note; ///< Ack or Note.
    std::string lane;
    Instant at;
    /// Who made the remark. A ledger that acts as somebody stores that name here, and the given one in
    /// `name`.
    std::string by;
    std::string note;
    Instant until = never; ///< When an acknowledgement lapses.
    std::string name;      ///< The name that the person typed, if it differs from `by`. Nothing confirms it.
    bool isSignedIn =
        false; ///< `by` is one person's token or sign-in, and not an account that several may share.
    bool isWithdrawal = false;    ///< An Ack that takes back the acknowledgements before it.
    std::optional<Instant> about; ///< A Note with this belongs to the incident that was open then.

    /// The name to show beside the remark. A typed name never hides that of somebody who signed in.
    const std::string& saidBy() const { return name.empty() || isSignedIn ? by : name; }

    auto operator<=>(const Remark&) const = default;
};

/// A message that a job logged while it ran. No verdict depends on it.
struct LogLine {
    std::string lane;
    Instant at;
    std::string output;
};

/// One thing that a dashboard shows, such as a check, a component or a series.
struct Tile {
    std::string name;
    Verdict verdict = Verdict::Attention;
    std::string group;  ///< Tells apart tiles of one name, such as a component in two regions.
    std::string status; ///< The dashboard's own word for a tile that is not healthy, such as `paused`.

    auto operator<=>(const Tile&) const = default;
};

/// A list of tiles, sorted. The observations of a dashboard that has not changed share one list.
class Tiles {
public:
    Tiles() = default;
    explicit Tiles(std::vector<Tile> tiles);

    std::span<const Tile> all() const { return list_ ? std::span(*list_) : std::span<const Tile>(); }
    bool empty() const { return !list_; }
    bool operator==(const Tiles& other) const;

private:
    std::shared_ptr<const std::vector<Tile>> list_;
};

/// One observation of an external dashboard, which is known by its name. It is compared with the lanes'
/// states, and never affects them.
struct Dashboard {
    std::string name;
    Verdict verdict = Verdict::Attention;
    Instant observedAt;
    Validity validity;
    std::string recordId; ///< The dashboard's record, when it comes from a snapshot.
    Actor by;
    Tiles tiles;
    /// A stored observation may have these two in place of `tiles`: the time of an earlier observation with
    /// the same tiles, and their hash. See repeated_tiles.h. Both are empty in a Fleet.
    std::optional<Instant> tilesFrom;
    std::string tilesHash;
    bool coversOtherLanes = false; ///< An export of some lanes left out tiles that are about others.

    bool operator==(const Dashboard&) const = default;
};

/// How long a dashboard's verdict is valid, if the dashboard does not say.
inline constexpr Duration dashboardValidity = std::chrono::minutes(15);

/// A span in which no server could store a ping.
struct Outage {
    Instant at;
    Instant until;
    /// True if the ledger was restored from an earlier copy. Then everything stored in the span is gone, and
    /// not only pings.
    bool lost = false;

    bool operator==(const Outage&) const = default;
};

/// Disables the ping UUID that has this fingerprint.
struct Revocation {
    std::string lane;
    Instant at;
    std::string fingerprint;
    std::optional<Instant> from; ///< When the UUID stops working, if that is later than `at`.
    Actor by;
};

/// The hash of a secret that one machine derived from its own key. It lets the ledger's other servers accept
/// that secret. For each fingerprint, the last event that was stored counts.
struct IssuedSecret {
    EventKind kind = EventKind::Uuid; ///< Uuid or Link.
    std::string lane;
    Instant at;
    std::string fingerprint;
    std::string issuer;    ///< The id of the machine that holds the key.
    Instant until = never; ///< When the secret stops working.
    /// For a UUID: how often the lane's UUIDs had been revoked by then. A further revocation ends this one.
    std::int64_t generation = 0;
};

/// An incident that was open when history was pruned. This keeps its opening time, and so its id and its
/// acknowledgement, although the events that opened it are gone.
struct CarriedIncident {
    std::string lane; ///< The lane's first id, before any rename.
    Instant openedAt;
    std::string reason;
    std::string latestReason;
    std::optional<Instant> troubleSince; ///< Empty if the trouble began at `openedAt`.
    std::string causedBy;
    bool causedByOutage = false;

    auto operator<=>(const CarriedIncident&) const = default;
};

/// History was pruned up to here, so no earlier instant can be verified.
struct Horizon {
    Instant at;
    std::vector<CarriedIncident> incidents;
    std::optional<Instant> decisionsBefore; ///< If ended decisions were removed too, up to when.

    bool operator==(const Horizon&) const = default;
};

/// One version of a record, as it was ingested. Unlike other events, versions count in the order in which
/// they were stored, and the last one wins.
struct RecordVersion {
    std::string id;
    Instant at;
    std::string collection; ///< The folder that it belongs to.
    /// The record, with its receipt. Null if its file was deleted.
    std::shared_ptr<const Record> content;
};

/// How another system identifies a job. Each of its files gives only some of these parts, so any may be
/// empty.
struct Identity {
    std::string system;
    std::string place; ///< A repository or a host.
    std::string owner; ///< A service manager.
    std::string number;
    std::string path;
    std::string name;

    bool operator==(const Identity&) const = default;
};

/// Links a lane to a job of another system, so that later imports find the same lane. The last alias wins.
struct Alias {
    std::string lane;
    Instant at;
    Identity identity;
};

/// The `system` of a lane that came from Healthchecks. A migrated check keeps its UUID as an alias under this
/// name. Anyone who has the UUID can report runs, so the alias stores only a fingerprint of it. A lane
/// created by `?create=1` has this name in its declaration.
inline constexpr std::string_view healthchecksSystem = "healthchecks";

/// A fact, a decision or the like, from core/decisions/entries.h. No verdict on a lane depends on one.
struct Entry;

using Event =
    std::variant<Declaration, Run, Mark, Dashboard, Horizon, RecordVersion, Alias, LogLine, Overlay, Outage,
                 Rename, ListingRead, Remark, Message, Delivery, Undo, Doubt, NextDue, IncompleteInput,
                 Revocation, IssuedSecret, HolidayList, std::shared_ptr<const Entry>>;

/// The last version of each record that has not been retired, in the order of their ids.
[[nodiscard]] std::vector<RecordVersion> currentRecords(std::span<const RecordVersion> versions);

/// The lane that the event is about, or empty.
[[nodiscard]] std::string_view laneOf(const Event& event);

} // namespace stillgreen
