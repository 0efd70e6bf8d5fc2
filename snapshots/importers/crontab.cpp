#include "core/base/redaction.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using namespace std::chrono_literals;

/// `NAME = value`. A job's line may hold an equals sign too, but never begins with a letter.
bool isSetting(std::string_view line) {
    return (isAsciiLetter(line.front()) || line.front() == '_' || line.front() == '"') &&
           contains(line, "=") && words(line.substr(0, line.find('='))).size() == 1;
}

bool looksLikeJob(std::string_view line) {
    const std::vector<std::string_view> fields = words(line);
    const auto isField = [](std::string_view field) {
        return field.find_first_not_of("0123456789*/,-~") == std::string_view::npos;
    };
    return line.starts_with('@') ? fields.size() >= 2
                                 : fields.size() >= 6 && isField(fields[0]) && isField(fields[1]);
}

bool recognises(const TextStream& stream, const ReadOptions& /*options*/) {
    bool hasSetting = false;
    for (std::string_view line : split(stream.opening(), "\n")) {
        line = trimmed(line);
        if (line.empty() || line.starts_with('#'))
            continue;
        if (!isSetting(line) || line.starts_with("sep="))
            return looksLikeJob(line);
        hasSetting = true;
    }
    return hasSetting || contains(stream.opening(), "m h  dom mon dow");
}

bool recognisesSystemForm(const TextStream& stream, const ReadOptions& options) {
    const std::string path = realPath(stream.name());
    return (path.ends_with("/etc/crontab") || contains(path, "/cron.d/")) && recognises(stream, options);
}

class CrontabReader {
public:
    CrontabReader(ImportedFile& imported, bool hasUsers) : imported_(imported), hasUsers_(hasUsers) {}

    void read(std::string_view text) {
        std::size_t number = 0;
        for (const std::string_view written : split(text, "\n")) {
            ++number;
            if (const std::string_view line = trimmed(written); !line.empty() && !line.starts_with('#'))
                imported_.attempt([&] { isSetting(line) ? readSetting(line) : readJob(line, number); },
                                  number);
        }
    }

private:
    void readSetting(std::string_view line) {
        const std::string_view name = trimmed(line.substr(0, line.find('=')));
        std::string value(trimmed(line.substr(line.find('=') + 1)));
        std::erase_if(value, [](char each) { return each == '"' || each == '\''; });
        if (name == "RANDOM_DELAY")
            delay_ = std::clamp<std::int64_t>(parseInteger(value).value_or(0), 0, 1440) * 1min;
        if (name != "CRON_TZ")
            return;
        zone_ = value.empty() ? "" : orRefuse(Zone::named(value)).name();
        imported_.note("CRON_TZ is followed, as cronie does. The cron of Debian and Ubuntu ignores it.");
    }

    /// cronie's `a~b` is one value, drawn when it starts: the job is due at the first, and may be late.
    static std::string withoutRandomRange(std::string_view field, Duration unit, int most,
                                          Duration& lateness) {
        const std::vector<std::string_view> ends = split(field, "~");
        if (ends.size() != 2)
            return std::string(field);
        const std::int64_t first = parseInteger(ends[0]).value_or(0) % (most + 1);
        lateness +=
            std::clamp<std::int64_t>(parseInteger(ends[1]).value_or(most), first, most) * unit - first * unit;
        return ends[0].empty() ? "0" : std::string(ends[0]);
    }

    void readJob(std::string_view line, std::size_t number) {
        // cronie takes a leading dash to mean that the job is not logged.
        const std::vector<std::string_view> fields = words(line.substr(line.starts_with('-') ? 1 : 0));
        const std::size_t timeFields = line.starts_with('@') ? 1 : 5;
        const std::size_t leading = timeFields + (hasUsers_ ? 1 : 0);
        if (fields.size() <= leading || (!looksLikeJob(line) && !line.starts_with('-')))
            throw Refusal({.code = ProblemCode::Schema,
                           .message = fmt::format("expected five time fields{} and a command",
                                                  hasUsers_ ? ", a user" : ""),
                           .help = "Write it like 0 2 * * * ./backup.sh."});
        const std::string_view command = line.substr(fields[leading].data() - line.data());
        const std::string reported = laneReportedTo(command);
        const std::string lane =
            reported.empty() ? laneNamedAfter(command, hasUsers_ ? fields[timeFields] : "") : reported;
        if (asciiLower(fields.front()) == "@reboot")
            return imported_.leaveOut("job", "@reboot has no due times",
                                      fmt::format("{} on line {}", lane, number));
        if (!hasUsers_ && fields[leading] == "root")
            imported_.note(
                "A command begins with “root”. If that is a user's name, give --as system-crontab.");

        Duration lateness = delay_;
        std::string cron(fields.front());
        if (timeFields == 5)
            cron =
                fmt::format("{} {} {} {} {}", withoutRandomRange(fields[0], 1min, 59, lateness),
                            withoutRandomRange(fields[1], 1h, 23, lateness), fields[2], fields[3], fields[4]);
        const Timing timing{.cron = {cron},
                            .tz = zone_.empty() ? imported_.zoneOfSchedules(Zone::local().value_or(Zone()))
                                                : zone_};
        LaneSettings settings{.schedule = orRefuse(Schedule::from(timing))};
        settings.grace += lateness;
        FoundJob& job = imported_.job(lane, std::to_string(number));
        job.settings = std::move(settings);
        job.addsToSchedule = true;
        if (reported.empty())
            offerLine(line.substr(0, line.size() - command.size()), command,
                      imported_.options().prefix + lane);
    }

    void offerLine(std::string_view schedule, std::string_view command, const std::string& lane) {
        const std::string harmless = withoutSecrets(command);
        if (harmless != command)
            imported_.note(
                fmt::format("Where a line to paste says {}, put back what your own line has.", redactedMark));
        imported_.reading.linesToPaste.push_back(std::string(schedule) + wrapped(harmless, shellWord(lane)));
    }

    ImportedFile& imported_;
    bool hasUsers_;
    std::string zone_;
    Duration delay_{0};
};

template <bool hasUsers>
void read(TextStream& stream, ImportedFile& imported) {
    CrontabReader(imported, hasUsers).read(orRefuse(stream.rest()));
}

} // namespace

const Importer crontab{
    .name = "crontab", .title = "a crontab", .recognisesText = recognises, .readText = read<false>};
const Importer systemCrontab{.name = "system-crontab",
                             .title = "a system crontab",
                             .recognisesText = recognisesSystemForm,
                             .readText = read<true>};

} // namespace stillgreen::importers
