#include "app/config/config_file.h"
#include "app/sources/interruptible.h"
#include "app/sources/kinds/file_pattern.h"
#include "app/sources/source.h"
#include "core/base/redaction.h"
#include "core/base/utf8.h"
#include "core/events/event_kinds.h"
#include "core/reconcile/size_rule.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>

#include <sys/stat.h>

namespace stillgreen::sources {
namespace {

using namespace std::chrono_literals;

/// How many of the newest files are imported as history, on a first poll or when they arrive late.
constexpr std::size_t filesOfHistory = 100;

struct FileRules {
    std::string pattern;
    std::optional<std::int64_t> minBytes;
    Duration settle = 1min; ///< How long a file has to stay unchanged before it counts.
};

Instant instantOf(std::chrono::nanoseconds sinceEpoch) {
    return Instant(std::chrono::floor<Duration>(sinceEpoch));
}

Instant modifiedAt(const MatchedFile& file) {
    return instantOf(file.stamp.modified);
}

/// A run's id. It leaves out the name, so that a file which is renamed, linked or copied with its time is
/// not another run.
std::string runIdOf(const MatchedFile& file) {
    return fmt::format("{}-{}", modifiedAt(file).time_since_epoch().count(), file.stamp.size);
}

std::string storableName(std::string_view path) {
    return redacted(repairUtf8(path));
}

/// Whether the file has a name that programs use until they have written all of it, which `pattern` does not
/// ask for. A job that dies leaves such a file behind.
bool isDraft(std::string_view path, std::string_view pattern) {
    constexpr auto endings = nameList(".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload");
    return std::ranges::any_of(endings, [&](std::string_view ending) {
        return path.ends_with(ending) && !pattern.ends_with(ending);
    });
}

/// One poll of a `file` source.
class FileLook {
public:
    FileLook(const FileRules& rules, Fetch& fetch)
        : rules_(rules), fetch_(fetch), results_(fetch.beginResults("file")),
          job_(fetch.jobOfResults(fetch.ownLane())) {}

    void run() {
        Matches matches = readInterruptibly(fetch_, rules_.pattern,
                                            [pattern = rules_.pattern] { return filesMatching(pattern); });
        for (const std::string& path : matches.others)
            results_.noteOmission("name", "it is no regular file", storableName(path));
        if (matches.files.empty())
            results_.note(fmt::format("No file matches {} yet.", storableName(rules_.pattern)));

        std::vector<Version> versions = newVersionsAmong(finished(std::move(matches.files)));
        dropStored(versions);
        dropChanging(versions);
        for (Version& version : versions)
            results_.addRun(job_, std::move(version.run));
    }

private:
    struct Version {
        MatchedFile file;
        Run run;
    };

    /// The files that are complete and can be dated, oldest first. Of those with one time, the smallest comes
    /// last.
    std::vector<MatchedFile> finished(std::vector<MatchedFile> files) {
        const Instant now = clockNow();
        std::optional<MatchedFile> misdated;
        std::erase_if(files, [&](const MatchedFile& file) {
            const auto leaveOut = [&](std::string_view why) {
                results_.noteOmission("file", why, storableName(file.path));
                return true;
            };
            if (isDraft(file.path, rules_.pattern))
                return leaveOut("its name says that it is not finished");
            // Setting a file's time also moves `changed`, so this stays true once the date has passed. Some
            // network file systems give no `changed`.
            const Instant touchedAt = file.stamp.changed > 0s ? instantOf(file.stamp.changed) : now;
            if (modifiedAt(file) > std::min(now, touchedAt) + clockTolerance) {
                if (!misdated || file.stamp.changed > misdated->stamp.changed)
                    misdated = file;
                return leaveOut("it was dated in the future");
            }
            return modifiedAt(file) + rules_.settle > now && leaveOut(whyUnsettled());
        });
        std::ranges::sort(
            files, {}, [](const MatchedFile& file) { return std::pair(modifiedAt(file), -file.stamp.size); });
        if (misdated && (files.empty() || misdated->stamp.changed > files.back().stamp.modified))
            ImportedFile::unreadable(
                job_,
                fmt::format("its newest file, {}, was dated in the future, at {}. Check the clock of the "
                            "machine that wrote it",
                            storableName(misdated->path), formatInstant(modifiedAt(*misdated))));
        return files;
    }

    std::string whyUnsettled() const {
        return fmt::format("it may still be being written, and counts once it has not changed for {}",
                           formatDuration(rules_.settle));
    }

    /// The newest run that this source has stored.
    std::optional<Run> lastRun() const {
        if (const LanePointer lane = fetch_.storedLane(job_.lane, fetch_.now))
            for (const Run* run : std::views::reverse(lane->resultsBy(never)))
                if (run->url == fetch_.reading.link && !run->goodSizes.empty())
                    return *run;
        return std::nullopt;
    }

    /// Judges each file by those before it, and returns the ones that the ledger may lack: any since the last
    /// run, and older ones that have arrived since the last poll, as a copy that keeps its time does.
    std::vector<Version> newVersionsAmong(const std::vector<MatchedFile>& files) const {
        const std::optional<Run> last = lastRun();
        const Instant lastEnd = last ? *last->endedAt : never;
        const Instant lastPoll = last ? fetch_.since() : distantPast;
        std::vector<Version> versions;
        std::int64_t goodBytes = 0;
        bool isPastLast = false;
        for (std::size_t index = 0; index < files.size(); ++index) {
            const MatchedFile& file = files[index];
            // The last good file may have been overwritten or deleted since, so the ledger's size is used.
            if (last && modifiedAt(file) >= lastEnd && !std::exchange(isPastLast, true))
                goodBytes = last->goodSizes.front().bytes;
            const bool isSmall = isTooSmall(file.stamp.size, goodBytes, rules_.minBytes);
            if (!isSmall)
                goodBytes = file.stamp.size;
            const bool isLate =
                files.size() - index <= filesOfHistory && instantOf(file.stamp.changed) >= lastPoll;
            if (isPastLast || isLate)
                versions.push_back({file, runOf(file, isSmall, goodBytes)});
        }
        if (last && !isPastLast)
            addBackdatedReplacement(*last, files, versions);
        return versions;
    }

    /// If the file of the last run has been replaced by one that is too small and dated earlier, adds that as
    /// a run at the time of the replacement. At its own date it would count for nothing beside the last run.
    void addBackdatedReplacement(const Run& last, const std::vector<MatchedFile>& files,
                                 std::vector<Version>& versions) const {
        const auto& [name, goodBytes] = last.goodSizes.front();
        for (const MatchedFile& file : files) {
            if (!isTooSmall(file.stamp.size, goodBytes, rules_.minBytes) || storableName(file.path) != name)
                continue;
            std::erase_if(versions, [&](const Version& each) { return each.file.path == file.path; });
            versions.push_back({file, runOf(file, true, goodBytes)});
            versions.back().run.endedAt = std::max(instantOf(file.stamp.changed), *last.endedAt + tick);
        }
    }

    Run runOf(const MatchedFile& file, bool isSmall, std::int64_t goodBytes) const {
        const std::string name = storableName(file.path);
        const std::string size = counted(file.stamp.size, "byte");
        Run run{.id = runIdOf(file),
                .endedAt = modifiedAt(file),
                .outcome = isSmall ? Outcome::PreservedLocal : Outcome::Success,
                .summary = fmt::format("{} holds {}.", name, size),
                .metrics = {{"bytes", static_cast<double>(file.stamp.size)}},
                .goodSizes = {{name, goodBytes}},
                .fileIsTooSmall = isSmall};
        if (isSmall && rules_.minBytes)
            run.summary =
                fmt::format("{} is too small: it holds {}, and minSize is {}.", name, size, *rules_.minBytes);
        else if (isSmall)
            run.summary =
                fmt::format("{} is too small: it holds {}, down from {}. If that is right, say with "
                            "the source's minSize what is enough.",
                            name, size, goodBytes);
        return run;
    }

    /// A stored run keeps its outcome, unless it is the newest and `minSize` has been raised above it.
    void dropStored(std::vector<Version>& versions) const {
        const LanePointer lane =
            versions.empty() ? nullptr : fetch_.storedLane(job_.lane, versions.front().run.anchor());
        if (!lane)
            return;
        std::map<std::string_view, Outcome> stored;
        for (const Run& run : lane->runs())
            stored.emplace(run.id, run.outcome);
        const std::string newest = versions.back().run.id;
        std::erase_if(versions, [&](const Version& version) {
            const auto found = stored.find(version.run.id);
            const bool isUnderMinimum =
                rules_.minBytes && version.run.fileIsTooSmall && version.run.id == newest;
            return found != stored.end() && (!isUnderMinimum || found->second != Outcome::Success);
        });
    }

    /// Looks at new files a second time. A file can look old while it grows, if its writer keeps setting its
    /// time, or its server's clock is behind.
    void dropChanging(std::vector<Version>& versions) {
        if (versions.empty() || rules_.settle == 0s)
            return;
        std::vector<MatchedFile> files;
        std::ranges::transform(versions, std::back_inserter(files), &Version::file);
        const auto changing = readInterruptibly(fetch_, rules_.pattern, [files = std::move(files)] {
            std::this_thread::sleep_for(250ms);
            std::set<std::string> paths;
            for (const MatchedFile& file : files)
                if (struct stat status{};
                    ::stat(file.path.c_str(), &status) == 0 && FileStamp::of(status) != file.stamp)
                    paths.insert(file.path);
            return paths;
        });
        for (const std::string& path : changing)
            results_.noteOmission("file", whyUnsettled(), storableName(path));
        std::erase_if(versions, [&](const Version& version) { return changing.contains(version.file.path); });
    }

    const FileRules& rules_;
    Fetch& fetch_;
    ImportedFile& results_;
    FoundJob& job_;
};

std::int64_t readMinSize(const json::Value& value) {
    if (value.writtenInteger() < 0)
        value.refuse("expected a number of bytes, which is 0 or more");
    return value.writtenInteger();
}

Fetcher configureFile(ConfigEntry& settings) {
    const json::Value& entry = settings.entry();
    FileRules rules{withHome(entry.at("path").string()), entry.maybe("minSize", readMinSize)};
    rules.settle = entry.maybe("settle", &json::Value::duration).value_or(rules.settle);
    return [rules](Fetch& fetch) { FileLook(rules, fetch).run(); };
}

} // namespace

const SourceKind fileKind{"file", "path lane minSize settle", configureFile};

} // namespace stillgreen::sources
