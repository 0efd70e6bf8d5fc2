#include "snapshots/documents/git_dates.h"

#include "core/base/text.h"
#include "core/process/git.h"
#include "snapshots/documents/listing.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace stillgreen {
namespace {

constexpr std::chrono::minutes timeForGit(2);

using Dates = std::map<std::string, Instant>;

/// Updates `dates` from the output of `git log`. That lists the commits oldest first, each as a hash and a
/// time, followed by a status and a path for each file.
void applyLog(std::string_view log, std::string_view shallowCommits, Dates& dates) {
    const std::vector<std::string_view> fields = split(log, std::string(1, '\0'));
    std::optional<Instant> date;
    for (auto field = fields.begin(); fields.end() - field > 1;) {
        const std::string_view head = trimmed(*field++);
        if (const std::size_t space = head.find(' '); space != std::string_view::npos) {
            // A shallow clone's first commit seems to add every file, so its date is not used.
            const Result<Instant> at = fromUnixSeconds(parseNumber(head.substr(space + 1)).value_or(0));
            date.reset();
            if (at && !contains(shallowCommits, head.substr(0, space)))
                date = *at;
        } else if (head.starts_with('R')) {
            auto moved = dates.extract(std::string(*field++));
            const std::string path(*field++);
            dates.erase(path);
            if (moved)
                dates.emplace(path, moved.mapped());
        } else if (const std::string path(*field++); date && head != "D") {
            Instant& known = dates.emplace(path, *date).first->second;
            known = std::max(known, *date);
        } else {
            dates.erase(path);
        }
    }
}

} // namespace

GitDates::GitDates(std::string folder) : folder_(folder.empty() ? "." : std::move(folder)) {
    if (workingTreeAround(folder_).empty())
        return;
    const std::string answer = ask({"rev-parse", "--git-path", "shallow", "-q", "--verify", "HEAD"});
    if (const std::vector<std::string_view> lines = split(trimmed(answer), "\n"); lines.size() == 2) {
        head_ = lines.back();
        shallowCommits_ = readBytes(std::filesystem::path(folder_) / lines.front()).value_or("");
    }
}

/// Runs Git and returns its output, or nothing if its status is not 0. A status over 1 is kept as the fault.
std::string GitDates::ask(const std::vector<std::string>& question) {
    const Deadline deadline(timeForGit);
    Result<process::Finished> finished = process::runGit(folder_, question, deadline);
    if (!finished)
        fault_ = describe(finished.error());
    else if (finished->exit.status == 0)
        return std::move(finished->output);
    else if (finished->exit.status > 1)
        fault_ =
            deadline.passed() ? "it took too long" : finished->error.substr(0, finished->error.find('\n'));
    return {};
}

/// Whether the history from `commit` to HEAD is linear. Only then does walking the new commits give the same
/// dates as walking them all.
bool GitDates::headFollows(const std::string& commit) {
    const std::string list =
        ask({"rev-list", "--ignore-missing", "--parents", "--max-count=500", head_, "^" + commit, "--"});
    const std::vector<std::string_view> commits = words(list);
    return !commits.empty() && commits.back() == commit &&
           std::ssize(commits) == 2 * std::ranges::count(list, '\n');
}

void GitDates::catchUp() {
    wasAsked_ = true;
    if (walk_.head == head_ && walk_.shallowCommits == shallowCommits_)
        return;
    Walk earlier = std::exchange(walk_, {});
    if (head_.empty())
        return;
    if (earlier.head.empty() || earlier.shallowCommits != shallowCommits_ || !headFollows(earlier.head))
        earlier = {};
    const std::string range = earlier.head.empty() ? head_ : earlier.head + ".." + head_;
    // Only exact renames are looked for, so that no file's content has to be read.
    const std::string log =
        ask({"log", "--reverse", "--topo-order", "--root", "-z", "--format=%H %at", "--name-status", "-M100%",
             "--relative", "--no-color", "--encoding=UTF-8", range, "--", ":(icase)*.md", ":(icase)*.mdx",
             ":(icase)*.markdown", "*.md.erb"});
    Dates dates(earlier.dates.begin(), earlier.dates.end());
    applyLog(log, shallowCommits_, dates);
    if (fault_.empty())
        walk_ = {head_, shallowCommits_, {dates.begin(), dates.end()}};
}

std::optional<Instant> GitDates::committedAt(std::string_view path) {
    std::call_once(walked_, [this] { catchUp(); });
    const auto found =
        std::ranges::lower_bound(walk_.dates, path, {}, &std::pair<std::string, Instant>::first);
    if (found == walk_.dates.end() || found->first != path)
        return std::nullopt;
    return found->second;
}

} // namespace stillgreen
