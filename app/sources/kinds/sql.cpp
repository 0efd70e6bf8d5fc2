#include "app/config/config_file.h"
#include "app/sources/interruptible.h"
#include "app/sources/kinds/sql_table.h"
#include "app/sources/source.h"
#include "core/base/utf8.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {
namespace {

[[noreturn]] void failForLackOfZone() {
    throw Refusal({.code = ProblemCode::AmbiguousTime,
                   .message = "the query's ended_at has no time zone, so it is ambiguous",
                   .help = "Give the source the zone of those times, such as tz: UTC.",
                   .lacks = Problem::Lack::Zone});
}

/// Reads a value of `ended_at`. A time that the clocks showed twice is taken for the earlier one, which never
/// makes a lane look fresher than it is.
Instant endIn(std::string_view text, const Zone* zone) {
    const WrittenTime written = orRefuse(WrittenTime::parse(text));
    if (written.needsOrder())
        failPoll(fmt::format("the order of day and month in {} is not clear", inQuotes(text)),
                 "Select it like 2026-07-28 09:10:00Z.");
    if (written.needsZone() && zone == nullptr)
        failForLackOfZone();
    const Zone utc;
    const Instant asIfUtc = orRefuse(written.resolve(DateOrder::DayFirst, &utc));
    if (!written.needsZone())
        return asIfUtc;
    const std::vector<Instant> instants = zone->instantsAt(utc.toLocal(asIfUtc));
    return instants.empty() ? orRefuse(written.resolve(DateOrder::DayFirst, zone)) : instants.front();
}

/// Turns the rows of a query into runs.
class RowReader {
public:
    RowReader(const SqlTable& table, Fetch& fetch)
        : table_(table), fetch_(fetch), results_(fetch.beginResults("sql")) {}

    void run() {
        findColumns();
        if (!laneColumn_)
            fetch_.jobOfResults(fetch_.ownLane());
        fetch_.mayBeginWithNothing = true;
        for (const SqlTable::Row& row : table_.rows()) {
            FoundJob& job = fetch_.jobOfResults(laneIn(row));
            if (laneColumn_)
                results_.readOf(job, [&] { return readRow(row, job); });
            else
                readRow(row, job);
        }
        for (FoundJob& job : results_.jobs)
            requireOneNewestRow(job);
        if (std::ranges::all_of(results_.jobs, [](const FoundJob& job) { return job.runs.empty(); }))
            results_.note("The query shows no run yet.");
    }

private:
    void findColumns() {
        std::set<std::string> names;
        std::optional<std::size_t> end;
        for (std::size_t index = 0; index < table_.columns.size(); ++index) {
            const SqlTable::Column& column = table_.columns[index];
            const std::string lowered = asciiLower(column.name);
            if (!names.insert(lowered).second)
                failPoll("the query has two columns called " + inQuotes(column.name), "Name them with AS.");
            if (lowered == "ended_at")
                end = index;
            else if (lowered == "lane")
                laneColumn_ = index;
            else if (!column.mayHoldNumbers)
                results_.noteOmission("column", "it holds no numbers, so it is no metric", column.name);
            else if (!isMetricName(column.name))
                failPoll(fmt::format("the column {} cannot be a metric by that name", inQuotes(column.name)),
                         "Name it with AS, such as count(*) AS rows.");
            else
                metricColumns_.push_back(index);
        }
        if (!end)
            failPoll("the query has no column ended_at",
                     "Select when the job's work ended, such as max(loaded_at) AS ended_at.");
        endColumn_ = *end;
        if (table_.columns[endColumn_].lacksZone && !fetch_.reading.zone)
            failForLackOfZone();
        if (metricColumns_.size() > maxMetricsOfRun)
            throw Refusal({.code = ProblemCode::Limit,
                           .message = fmt::format("a run can have at most {} metrics", maxMetricsOfRun),
                           .help = "Select fewer columns."});
    }

    std::string laneIn(const SqlTable::Row& row) const {
        if (!laneColumn_)
            return fetch_.ownLane();
        std::string lane = repairUtf8(trimmed(row[*laneColumn_].value_or("")));
        if (lane.empty())
            failPoll("a row of the query has no lane",
                     "Leave it out with WHERE, or name it with coalesce().");
        return lane;
    }

    Accounted readRow(const SqlTable::Row& row, FoundJob& job) {
        const std::string end = repairUtf8(row[endColumn_].value_or(""));
        if (end.empty() || end == "-infinity")
            return ImportedFile::defined(job);
        Run run{.endedAt = endIn(end, fetch_.reading.assumedZone()), .outcome = Outcome::Success};
        // The message names no present time, so that each poll gives the same one.
        if (*run.endedAt > clockNow() + clockTolerance)
            failPoll(fmt::format("ended_at is in the future, at {}", formatInstant(*run.endedAt)),
                     "Check the source's tz, and the database's clock.");
        for (const std::size_t index : metricColumns_) {
            const std::string& name = table_.columns[index].name;
            if (const std::optional<double> value = parseNumber(row[index].value_or("")))
                run.metrics[name] = *value;
            else
                results_.noteOmission("value", "it is null or no finite number, so it is no metric", name);
        }
        return results_.addRun(job, std::move(run));
    }

    /// Rows with one lane and one time are one run. If the newest disagree, a good one could hide a bad one.
    void requireOneNewestRow(FoundJob& job) const {
        const auto newest = std::ranges::max_element(job.runs, {}, &Run::anchor);
        const auto disagrees = [&](const Run& run) {
            return run.endedAt == newest->endedAt && run.metrics != newest->metrics;
        };
        if (std::ranges::none_of(job.runs, disagrees))
            return;
        const std::string cause =
            fmt::format("the query has several rows that ended at {}, with different numbers",
                        formatInstant(*newest->endedAt));
        if (!laneColumn_)
            failPoll(cause, "Sum them up in one row, or tell them apart with a column called lane.");
        job.runs.clear();
        ImportedFile::unreadable(job, cause);
    }

    const SqlTable& table_;
    Fetch& fetch_;
    ImportedFile& results_;
    std::size_t endColumn_ = 0;
    std::optional<std::size_t> laneColumn_;
    std::vector<std::size_t> metricColumns_;
};

Fetcher configureSql(ConfigEntry& settings) {
    const json::Value& entry = settings.entry();
    const bool isSqlite = entry.has("path");
    if (isSqlite == entry.has("url") || (isSqlite && entry.has("password")))
        entry.refuse("expected either a url, for PostgreSQL, or a path and no password, for SQLite");
    const std::string place = isSqlite ? withHome(entry.at("path").string()) : postgresUrlIn(settings);
    return [isSqlite, place, query = entry.at("query").string()](Fetch& fetch) {
        const std::string zone = fetch.reading.zone ? fetch.reading.zone->name() : "";
        const SqlTable table = readInterruptibly(
            fetch, "the database", [isSqlite, place, query, zone, deadline = fetch.deadline] {
                return isSqlite ? selectFromSqlite(place, query, deadline)
                                : selectFromPostgres(place, query, zone, deadline);
            });
        RowReader(table, fetch).run();
    };
}

} // namespace

const SourceKind sqlKind{"sql", "url password path query lane", configureSql};

} // namespace stillgreen::sources
