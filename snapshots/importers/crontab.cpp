#include "core/base/redaction.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/cron_names.h"
#include "snapshots/importers/cron_secrets.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using namespace std::chrono_literals;

bool looksLikeJob(std::string_view line) {
    const std::vector<std::string_view> fields = words(line);
    const auto isField = [](std::string_view field) {
        return field.find_first_not_of("0123456789*/,-~") == std::string_view::npos;
    };
    if (line.starts_with('@'))
        return fields.size() >= 2;
    return fields.size() >= 6 && isField(fields[0]) && isField(fields[1]);
}

bool isCrontab(const TextStream& stream, const ReadOptions& /*options*/) {
    bool hasSetting = false;
    for (std::string_view line : split(stream.opening(), "\n")) {
        line = trimmed(line);
        if (line.empty() || line.starts_with('#'))
            continue;
        if (!crontabs::isSetting(line) || line.starts_with("sep="))
            return looksLikeJob(line);
        hasSetting = true;
    }
    return hasSetting || contains(stream.opening(), "m h  dom mon dow");
}

bool recognisesSystemForm(const TextStream& stream, const ReadOptions& options) {
    const std::string path = realPath(stream.name());
    return (path.ends_with("/etc/crontab") || contains(path, "/cron.d/")) && isCrontab(stream, options);
}

/// Whether the word after the times looks like a user's name: a well-known account on any line, or on
/// every line a bare word before a path.
bool suggestsUsers(std::string_view text) {
    constexpr std::string_view accounts = "root www-data nobody postgres apache nginx deploy ubuntu ec2-user";
    constexpr std::string_view commandsOfPaths = "sh bash zsh dash python python2 python3 perl php ruby node "
                                                 "java cd source exec nice ionice nohup env sudo chronic "
                                                 "cronic flock run-parts run-one logrotate find rm cp mv cat "
                                                 "touch ls du df gzip rsync scp sqlite3 test time";
    bool everyLine = true;
    bool anyLine = false;
    for (const std::string_view written : split(text, "\n")) {
        const std::string_view line = trimmed(written);
        if (line.empty() || !looksLikeJob(line))
            continue;
        const std::vector<std::string_view> fields = words(line);
        const std::size_t first = line.starts_with('@') ? 1 : 5;
        const bool hasMore = fields.size() > first + 1;
        if (hasMore && isOneOf(fields[first], accounts))
            return true;
        anyLine = true;
        const bool isBareWord = isAsciiLetter(fields[first].front()) &&
                                fields[first].find_first_of("/.=") == std::string_view::npos;
        const bool precedesPath = hasMore && fields[first + 1].starts_with('/');
        everyLine = everyLine && isBareWord && precedesPath && !isOneOf(fields[first], commandsOfPaths);
    }
    return anyLine && everyLine;
}

class CrontabReader {
public:
    explicit CrontabReader(ImportedFile& imported) : imported_(imported) {}

    void read(const crontabs::Table& table) {
        const std::vector<std::string> lanes = crontabs::lanesOf(table.entries, imported_.options());
        for (std::size_t index = 0; index < lanes.size(); ++index)
            imported_.attempt([&] { return readJob(table.entries[index], lanes[index]); },
                              table.entries[index].number);
        // A stray line names no job that could be blamed, so all of the file's lanes are in doubt.
        for (const std::size_t number : table.strayLines)
            imported_.reading.skipped.push_back({.code = ProblemCode::Schema,
                                                 .message = "this line is no job, setting or comment",
                                                 .where = {.file = imported_.reading.file, .line = number},
                                                 .help = "Write a job like 0 2 * * * ./backup.sh."});
    }

private:
    /// Replaces cronie's `a~b`, a random value that is drawn when cronie starts, with its earliest value. The
    /// width of the range is added to `lateness`.
    static std::string withoutRandomRange(std::string_view field, Duration unit, int least, int most,
                                          Duration& lateness) {
        const std::vector<std::string_view> ends = split(field, "~");
        const std::optional<std::int64_t> first = ends.front().empty() ? least : parseInteger(ends.front());
        const std::optional<std::int64_t> last = ends.back().empty() ? most : parseInteger(ends.back());
        if (ends.size() != 2 || !first || !last || *first < least || *last < *first || *last > most + 1)
            return std::string(field);
        lateness += (*last - *first) * unit;
        return std::to_string(*first);
    }

    /// Cron takes `Sun` at the end of a range for day 7.
    static std::string withSundayLast(std::string weekdays) {
        for (std::size_t at = 0; (at = asciiLower(weekdays).find("-sun", at + 1)) != std::string::npos;)
            if (const std::string before = asciiLower(weekdays.substr(0, at));
                !before.ends_with("sun") && !before.ends_with('0'))
                weekdays.replace(at + 1, 3, "7");
        return weekdays;
    }

    Accounted readJob(const crontabs::Entry& entry, const std::string& lane) {
        if (entry.runsAtBoot())
            return imported_.leaveOut(Exclusion::RebootJob, fmt::format("{} on line {}", lane, entry.number));
        FoundJob& job = imported_.job(lane, std::to_string(entry.number));
        job.addsToSchedule = true;
        return imported_.readOf(job, [&] {
            if (!entry.isWhole())
                throw Refusal(
                    {.code = ProblemCode::Schema,
                     .message = fmt::format("line {} does not have five time fields{} and a command",
                                            entry.number, entry.user.empty() ? "" : ", a user")});
            const crontabs::Wrapping wrapping =
                crontabs::wrap(entry, imported_.options().prefix + lane, imported_.options().ledger, host_);
            offerLine(entry, wrapping, lane);
            job.settings = settingsOf(entry, job);
            job.settings->maySkip = wrapping.maySkip;
            if (wrapping.hidesStatus)
                include(job.scheduleGaps, {Gap::HiddenStatus});
            return ImportedFile::defined(job);
        });
    }

    LaneSettings settingsOf(const crontabs::Entry& entry, FoundJob& job) {
        const std::vector<std::string_view>& fields = entry.times;
        Duration lateness =
            std::clamp<std::int64_t>(parseInteger(entry.randomDelay).value_or(0), 0, 1440) * 1min;
        std::string cron(fields.front());
        if (!entry.isNamedTime())
            cron = fmt::format("{} {} {} {} {}", withoutRandomRange(fields[0], 1min, 0, 59, lateness),
                               withoutRandomRange(fields[1], 1h, 0, 23, lateness),
                               withoutRandomRange(fields[2], 24h, 1, 31, lateness), fields[3],
                               withSundayLast(withoutRandomRange(fields[4], 24h, 0, 6, lateness)));
        LaneSettings settings{.schedule = imported_.follow({.cron = {cron}, .tz = zoneOf(entry)}, job)};
        settings.grace += lateness;
        return settings;
    }

    std::string zoneOf(const crontabs::Entry& entry) {
        if (entry.zone.empty())
            return imported_.zoneOfSchedules(Zone::local().value_or(Zone()));
        const Result<Zone> zone = Zone::named(entry.zone);
        if (!zone)
            throw Refusal(
                {.code = ProblemCode::Schema,
                 .message = fmt::format("the CRON_TZ above line {} is {}, which is no known time zone",
                                        entry.number, inQuotes(entry.zone)),
                 .help = zone.error().help});
        imported_.note("CRON_TZ is followed, as cronie does. The cron of Debian and Ubuntu ignores it.");
        return zone->name();
    }

    void offerLine(const crontabs::Entry& entry, const crontabs::Wrapping& wrapping,
                   const std::string& lane) {
        const std::string subject = fmt::format("Line {} ({})", entry.number, lane);
        std::ranges::move(wrapping.warningsAsItStands(subject), std::back_inserter(imported_.reading.notes));
        if (wrapping.hidesStatus)
            imported_.note("While a line can hide a failure, the answer is at best unverified. Import the "
                           "crontab again once it is mended.");
        if (!wrapping.changes)
            return;
        if (wrapping.failsOnGuard)
            imported_.note(fmt::format("{} {}", subject, crontabs::guardAdvice));
        const std::string harmless = crontabs::withoutSecrets(wrapping.line);
        if (harmless != wrapping.line)
            imported_.note(
                fmt::format("Where a line to paste says {}, put back what your own line has.", redactedMark));
        if (imported_.options().ledger.starts_with("--server "))
            imported_.note("Each line's user has to save an editor's token with `stillgreen login`, since "
                           "cron has no $STILLGREEN_TOKEN.");
        else if (!entry.user.empty())
            imported_.note("Each line's user has to be able to write the ledger. If one is not, report with "
                           "`run --to-file`.");
        imported_.reading.linesToPaste.emplace_back(trimmed(harmless));
    }

    ImportedFile& imported_;
    crontabs::Host host_ = crontabs::Host::ofThisMachine();
};

template <bool hasUsers>
void readCrontab(TextStream& stream, ImportedFile& imported) {
    const std::string path = realPath(stream.name());
    if (crontabs::isLeftover(path)) {
        imported.leaveOut(Exclusion::FileCronIgnores, stream.name());
        return;
    }
    std::string text = orRefuse(stream.rest());
    std::erase(text, '\r');
    if (!hasUsers && imported.options().format.empty() && !contains(path, "/spool/cron/") &&
        suggestsUsers(text))
        throw Refusal({.code = ProblemCode::UnknownFormat,
                       .message = "this crontab seems to have a user's name before each command",
                       .help = "If it has, give --as system-crontab. If it has not, give --as crontab."});
    CrontabReader(imported).read(crontabs::readTable(text, hasUsers));
}

} // namespace

const Importer crontab{
    .name = "crontab", .title = "a crontab", .recognisesText = isCrontab, .readText = readCrontab<false>};
const Importer systemCrontab{.name = "system-crontab",
                             .title = "a system crontab",
                             .recognisesText = recognisesSystemForm,
                             .readText = readCrontab<true>};

} // namespace stillgreen::importers
