#include "core/time/zone.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/time/zone_tail.h"

#include <date/tz.h>
#include <date/tz_private.h>
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view systemFolder = "/usr/share/zoneinfo";

fs::path zoneFolder() {
    const std::string chosen = environmentValue("TZDIR");
    return chosen.empty() ? fs::path(systemFolder) : fs::absolute(chosen);
}

/// A name comes from users' files, so it must not be able to leave the zone folder.
bool isZoneName(std::string_view name) {
    const auto allowed = [](char each) {
        return isAsciiLetter(each) || isDigit(each) || each == '/' || each == '_' || each == '+' ||
               each == '-';
    };
    return !name.empty() && isAsciiLetter(name.front()) && std::ranges::all_of(name, allowed);
}

std::vector<std::string> zonesIn(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        std::string candidate = entry->path().lexically_relative(folder);
        if (!entry->is_directory(error) && candidate.front() >= 'A' && candidate.front() <= 'Z')
            names.push_back(std::move(candidate));
    }
    std::ranges::sort(names);
    return names;
}

/// The installed zone names, used to suggest a correction for a mistyped one.
class KnownZones {
public:
    explicit KnownZones(const fs::path& folder)
        : names_(zonesIn(folder)), candidates_(names_.begin(), names_.end()) {
        for (const std::string_view name : names_)
            if (const std::size_t slash = name.rfind('/'); slash != std::string_view::npos)
                byCity_.emplace(asciiLower(name.substr(slash + 1)), name);
    }

    bool empty() const { return names_.empty(); }

    std::string helpFor(std::string_view typed) const {
        const auto city = byCity_.find(asciiLower(typed));
        return didYouMean(city != byCity_.end() ? city->second : typed, candidates_,
                          "Use an IANA name such as Europe/Berlin or UTC.");
    }

private:
    std::vector<std::string> names_;
    std::vector<std::string_view> candidates_;
    std::map<std::string, std::string_view> byCity_;
};

Failure unknownZone(std::string_view name) {
    // Cache the list of zones: building it takes milliseconds, and a file may name an unknown zone on every
    // line.
    static std::mutex mutex;
    static std::map<fs::path, KnownZones> listed;
    const std::scoped_lock lock(mutex);
    const fs::path folder = zoneFolder();
    const KnownZones& known = listed.try_emplace(folder, folder).first->second;
    if (known.empty())
        return fail(ProblemCode::Schedule,
                    fmt::format("the time zone {} cannot be read, for no zone data is installed in {}",
                                inQuotes(name), folder.string()),
                    "Install the tzdata package, or point $TZDIR at a copy.");
    return fail(ProblemCode::Schedule, fmt::format("there is no time zone {}", inQuotes(name)),
                known.helpFor(name));
}

Instant clamped(date::sys_seconds instant) {
    return std::clamp<Instant>(instant, distantPast, never);
}

} // namespace

/// date-tz gives the changes that a zone file lists. It ignores the rule that ends the file, which
/// governs everything after them: from 2038 in a full file, and today in a slim one.
struct Zone::Rules {
    std::string name;
    date::time_zone listed;
    ZoneTail tail;
};

Result<Zone> Zone::named(std::string_view name) {
    if (name == "UTC")
        return Zone();
    static std::mutex mutex;
    static std::map<std::string, Zone, std::less<>> loaded;
    const std::scoped_lock lock(mutex);
    if (const auto found = loaded.find(name); found != loaded.end())
        return found->second;

    if (!isZoneName(name))
        return unknownZone(name);
    const fs::path file = zoneFolder() / name;
    const Result<std::string> bytes = readBytes(file);
    const std::optional<ZoneTail> tail = bytes ? ZoneTail::read(*bytes) : std::nullopt;
    if (!tail)
        return unknownZone(name);

    // date::locate_zone would list the whole database first, and knows nothing of $TZDIR.
    date::time_zone listed(file.lexically_relative(systemFolder), date::detail::undocumented{});
    Zone zone;
    zone.rules_ = std::make_shared<const Rules>(Rules{std::string(name), std::move(listed), *tail});
    return loaded.emplace(name, zone).first->second;
}

Result<Zone> Zone::local() {
    std::string name = environmentValue("TZ");
    if (name.starts_with(':'))
        name.erase(0, 1);
    if (name.empty() || name == "/etc/localtime") {
        std::error_code error;
        if (!fs::exists("/etc/localtime", error))
            return Zone();
        name = fs::read_symlink("/etc/localtime", error);
        if (error)
            name = trimmed(readBytes("/etc/timezone").value_or("/etc/localtime"));
    }
    if (constexpr std::string_view folder = "zoneinfo/"; name.find(folder) != std::string::npos)
        name.erase(0, name.find(folder) + folder.size());
    if (auto zone = named(name == "Etc/UTC" ? "UTC" : name))
        return zone;
    return fail(ProblemCode::Schedule,
                fmt::format("this machine's zone, {}, has no IANA name", inQuotes(name)),
                "Name the zone with --tz, such as --tz Europe/Berlin.");
}

const std::string& Zone::name() const {
    static const std::string utc = "UTC";
    return rules_ ? rules_->name : utc;
}

ZonePeriod Zone::periodAt(Instant instant) const {
    if (!rules_)
        return {};
    if (instant >= rules_->tail.begins())
        return rules_->tail.periodAt(instant);
    const date::sys_info info = rules_->listed.get_info(instant);
    return {{clamped(info.begin), std::min(clamped(info.end), rules_->tail.begins())}, info.offset};
}

Instant Zone::instantOf(LocalTime local) const {
    // No zone is a whole day from UTC, so the search begins before any period that could show this time.
    ZonePeriod period = periodAt(Instant{local.time_since_epoch()} - std::chrono::days(1));
    while (period.toInstant(local) >= period.span.to && period.span.to < never) {
        const ZonePeriod next = periodAt(period.span.to);
        if (next.toInstant(local) < next.span.from)
            break;
        period = next;
    }
    return period.toInstant(local);
}

std::vector<Instant> Zone::instantsAt(LocalTime local) const {
    constexpr std::chrono::days beyondAnyOffset{1};
    const Instant asUtc{local.time_since_epoch()};
    std::vector<Instant> instants;
    for (Instant probe = asUtc - beyondAnyOffset; probe < std::min(never, asUtc + beyondAnyOffset);) {
        const ZonePeriod period = periodAt(probe);
        if (period.span.contains(period.toInstant(local)))
            instants.push_back(period.toInstant(local));
        probe = period.span.to;
    }
    return instants;
}

} // namespace stillgreen
