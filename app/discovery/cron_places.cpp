#include "app/discovery/cron_places.h"

#include "app/discovery/user_crontab.h"
#include "core/base/folders.h"
#include "snapshots/evidence_file.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/cron_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace stillgreen::discovery {
namespace {

/// The folders of users' crontabs in Debian and busybox, cronie, SUSE, and Alpine.
constexpr std::array spoolFolders{"/var/spool/cron/crontabs", "/var/spool/cron", "/var/spool/cron/tabs",
                                  "/etc/crontabs"};

/// A folder in which each file is a job, or a table that Stillgreen does not read.
struct JobFolder {
    const char* path;
    const char* noun;
    const char* runner;
};

constexpr std::array jobFolders{
    JobFolder{"/etc/cron.hourly", "script", "run-parts"},
    JobFolder{"/etc/cron.daily", "script", "run-parts"},
    JobFolder{"/etc/cron.weekly", "script", "run-parts"},
    JobFolder{"/etc/cron.monthly", "script", "run-parts"},
    JobFolder{"/etc/cron.yearly", "script", "run-parts"},
    JobFolder{"/etc/periodic/15min", "script", "run-parts"},
    JobFolder{"/etc/periodic/hourly", "script", "run-parts"},
    JobFolder{"/etc/periodic/daily", "script", "run-parts"},
    JobFolder{"/etc/periodic/weekly", "script", "run-parts"},
    JobFolder{"/etc/periodic/monthly", "script", "run-parts"},
    JobFolder{"/var/spool/cron/atjobs", "job", "at"},
    JobFolder{"/var/spool/atjobs", "job", "at"},
    JobFolder{"/var/spool/at", "job", "at"},
    JobFolder{"/var/spool/atd", "job", "at"},
    JobFolder{"/var/spool/fcron", "table", "fcron"},
};

/// Returns false only if the path certainly does not exist. A path that cannot be examined is then read
/// anyway, so that the error is reported.
bool mayExist(const std::string& path) {
    std::error_code error;
    return std::filesystem::symlink_status(path, error).type() != std::filesystem::file_type::not_found;
}

std::string fileNameOf(const std::string& path) {
    return std::filesystem::path(path).filename();
}

class CronFinder {
public:
    CronFinder(const std::string& root, const ReadOptions& options) : root_(root), options_(options) {}

    CronPlaces run() && {
        addCrontab("your crontab", readUserCrontab(), false, "");
        if (const std::string path = root_ + "/etc/crontab"; mayExist(path))
            addCrontab(path, readBytes(path), true, "");
        for (const std::string& path : filesOf("/etc/cron.d"))
            addCrontab(path, readBytes(path), true, "");
        for (const char* folder : spoolFolders)
            addSpool(folder);
        addAnacrontab();
        for (const JobFolder& folder : jobFolders)
            if (const std::size_t count = filesOf(folder.path).size(); count > 0)
                addUnseen(
                    root_ + folder.path, count,
                    fmt::format("{}, and {} keeps no outcomes", counted(count, folder.noun), folder.runner));
        return std::move(found_);
    }

private:
    void addUnread(std::string name, const Problem& problem) {
        found_.places.push_back(Place::unread(std::move(name), problem));
    }

    void addUnseen(std::string name, std::size_t jobs, std::string remark) {
        found_.places.push_back(
            {.name = std::move(name), .jobs = jobs, .remark = std::move(remark), .hasUnseenJobs = true});
    }

    /// Lists a folder's files, or records the folder as unread. A folder that was already listed through a
    /// symbolic link gives no files.
    std::vector<std::string> filesOf(const char* folder) {
        if (!listed_.insert(realPath(root_ + folder)).second)
            return {};
        Result<std::vector<std::string>> files = filesIn(root_ + folder);
        if (files)
            return std::move(*files);
        addUnread(root_ + folder, files.error());
        return {};
    }

    /// Two users may have the same command, so another user's lanes begin with that user's name.
    void addSpool(const char* folder) {
        for (const std::string& path : filesOf(folder)) {
            const std::string user = fileNameOf(path);
            const bool isListedAlready = user == userName() && found_.places.front().hasUnseenJobs;
            if (!isListedAlready)
                addCrontab(path, readBytes(path), false, user + '/');
        }
    }

    void addAnacrontab() {
        const std::string path = root_ + "/etc/anacrontab";
        if (!mayExist(path))
            return;
        const Result<std::string> text = readBytes(path);
        if (!text)
            return addUnread(path, text.error());
        // An anacron job begins with its period, and so looks like the start of a crontab's line.
        const crontabs::Table table = crontabs::readTable(*text, false);
        if (const std::size_t count = table.entries.size() + table.strayLines.size(); count > 0)
            addUnseen(path, count, "anacron keeps when a job ran, and not how it ended");
    }

    void addCrontab(const std::string& name, const Result<std::string>& text, bool hasUsers,
                    std::string prefix) {
        ReadOptions options = options_;
        options.format = hasUsers ? "system-crontab" : "crontab";
        options.prefix = std::move(prefix);
        options.skipBad = true;
        Result<ImportedFile> file = text.and_then([&](const std::string& bytes) {
            return readImportedFile(TextStream({name, bytes}), options);
        });
        if (!file)
            return addUnread(name, file.error());
        Place& place = found_.places.emplace_back(Place{.name = name, .jobs = file->jobs.size()});
        if (!crontabs::isLeftover(name))
            describeLines(place, crontabs::readTable(*text, hasUsers), options);
        const auto unreadable =
            std::ranges::find_if(file->jobs, [](const FoundJob& job) { return !job.whyUnreadable.empty(); });
        place.isUnread = !file->reading.skipped.empty() || unreadable != file->jobs.end();
        if (!file->reading.skipped.empty())
            place.remark = describe(file->reading.skipped.front());
        else if (unreadable != file->jobs.end())
            place.remark = unreadable->whyUnreadable;
        if (!file->jobs.empty())
            found_.crontabs.push_back(std::move(*file));
    }

    void describeLines(Place& place, const crontabs::Table& table, const ReadOptions& options) const {
        place.hasUnseenJobs = !table.entries.empty();
        if (const auto count = std::ranges::count_if(table.entries, &crontabs::Entry::runsAtBoot); count > 0)
            place.remark = fmt::format("and {} at boot", counted(count, "job"));
        const std::vector<std::string> lanes = crontabs::lanesOf(table.entries, options);
        for (std::size_t index = 0; index < lanes.size(); ++index) {
            const crontabs::Entry& entry = table.entries[index];
            if (!entry.isWhole() || entry.runsAtBoot())
                continue;
            const std::string subject =
                fmt::format("Line {} of {} ({})", entry.number, place.name, lanes[index]);
            const crontabs::Wrapping wrapping =
                crontabs::wrap(entry, options.prefix + lanes[index], options.ledger, host_);
            std::ranges::move(wrapping.warningsAsItStands(subject), std::back_inserter(place.warnings));
        }
    }

    const std::string& root_;
    const ReadOptions& options_;
    crontabs::Host host_ = crontabs::Host::ofThisMachine();
    std::set<std::string> listed_;
    CronPlaces found_;
};

} // namespace

Result<std::vector<std::string>> filesIn(const std::string& folder) {
    std::vector<std::string> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
         entry.increment(error)) {
        // An entry whose type cannot be found out is kept, so that the attempt to read it says why.
        std::error_code unknownType;
        const bool isFile = entry->is_regular_file(unknownType);
        if ((isFile || unknownType) && !fileNameOf(entry->path()).starts_with('.'))
            files.push_back(entry->path());
    }
    if (error && error != std::errc::no_such_file_or_directory)
        return fail(ProblemCode::Io, error.message());
    std::ranges::sort(files);
    return files;
}

CronPlaces findCronPlaces(const std::string& root, const ReadOptions& options) {
    return CronFinder(root, options).run();
}

} // namespace stillgreen::discovery
