#include "app/discovery/survey.h"

#include "app/discovery/user_crontab.h"
#include "app/lanes/words.h"
#include "app/service/syncing.h"
#include "app/sources/importing.h"
#include "core/base/folders.h"
#include "core/json/array.h"
#include "core/net/url.h"
#include "snapshots/documents/yaml.h"
#include "snapshots/evidence_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen::discovery {
namespace {

/// In order. A folder that is not there has none.
Result<std::vector<std::string>> filesIn(const std::string& folder) {
    std::vector<std::string> files;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error))
        if (!entry.path().filename().string().starts_with('.'))
            files.push_back(entry.path());
    if (error && error != std::errc::no_such_file_or_directory)
        return fail(ProblemCode::Io, error.message());
    std::ranges::sort(files);
    return files;
}

std::vector<Candidate> kubernetesContexts() {
    const std::string paths = environmentValue("KUBECONFIG").empty() ? homeFolder() + "/.kube/config"
                                                                     : environmentValue("KUBECONFIG");
    std::vector<Candidate> contexts;
    for (const std::string_view path : split(paths, ":")) {
        const auto read = [&](const json::Value& root) {
            root.at("contexts").forEachItem([&](const json::Value& context) {
                const std::string name = context.at("name").string();
                contexts.push_back(
                    {name,
                     {},
                     fmt::format("stillgreen source add kubernetes --name {0} context={0} prefix={0}/",
                                 shellWord(name))});
            });
        };
        // Whatever is wrong with a kubeconfig, kubectl says it better.
        if (const Result<Input> file = readInput(std::string(path)))
            std::ignore = yaml::decodeFile(file->name, file->text, read);
    }
    return contexts;
}

/// From `https://host/path.git`, `ssh://git@host:22/path.git` or `git@host:path.git`. Empty unless it is
/// GitHub's or a GitLab's.
std::optional<Candidate> candidateOfRemote(std::string url) {
    if (!contains(url, "://") && contains(url, ":"))
        url = "ssh://" + url.replace(url.find(':'), 1, "/");
    if (!contains(url, "://"))
        return std::nullopt;
    url.replace(0, url.find("://"), "https");
    const std::string host = http::hostIn(url);
    if (http::originOf(url).empty() || (!contains(host, "github") && !contains(host, "gitlab")))
        return std::nullopt;
    std::string path = http::pathOf(url).substr(1);
    path.resize(path.size() - (path.ends_with(".git") ? 4 : 0));
    const std::string name = path.substr(path.rfind('/') + 1);
    const bool isGitHub = contains(host, "github");
    const std::string server = isOneOf(host, "github.com gitlab.com")
                                   ? ""
                                   : " url=" + shellWord("https://" + host + (isGitHub ? "/api/v3" : ""));
    return Candidate{
        name,
        {},
        fmt::format(
            fmt::runtime(isGitHub
                             ? "stillgreen source add github --name {} repo={}{} token.env=GITHUB_TOKEN"
                             : "stillgreen source add gitlab --name {} project={}{} token.env=GITLAB_TOKEN"),
            shellWord(name), shellWord(path), server)};
}

std::vector<Candidate> gitRemotes() {
    const auto listed = process::run(
        {.arguments = {"git", "config", "--get-regexp", R"(^remote\..*\.url$)"}, .input = process::noStream},
        {.capturesOutput = true, .deadline = Deadline(std::chrono::seconds(5)), .keepsErrorApart = true});
    std::vector<Candidate> remotes;
    for (const std::string_view line : split(listed ? std::string_view(listed->output) : "", "\n"))
        if (const auto fields = words(line); fields.size() == 2)
            if (auto candidate = candidateOfRemote(std::string(fields.back()));
                candidate && std::ranges::count(remotes, candidate->command, &Candidate::command) == 0)
                remotes.push_back(std::move(*candidate));
    return remotes;
}

class Surveyor {
public:
    Surveyor(const std::string& root, const ReadOptions& options) : root_(root), options_(options) {}

    Result<Survey> run() && {
        lookAtCron();
        TRY(lookAtTimers(false));
        TRY(lookAtTimers(true));
        survey_.elsewhere = kubernetesContexts();
        std::ranges::move(gitRemotes(), std::back_inserter(survey_.elsewhere));

        const std::set<std::string> ids = TRY(emptyIfAbsent(scratch_.laneIds()));
        StatusQuery query{.now = clockNow(), .zone = options_.zone.value_or(Zone::local().value_or(Zone()))};
        std::ranges::copy_if(ids, std::back_inserter(query.lanes),
                             [](const std::string& id) { return !id.starts_with("source/"); });
        if (!query.lanes.empty())
            survey_.status = TRY(statusOf(Workspace::of(scratch_), query));
        return std::move(survey_);
    }

private:
    void addUnread(std::string name, const Problem& problem) {
        survey_.places.push_back(
            {std::move(name), 0, std::string(trimmed(problem.message + ' ' + problem.help)), true});
    }

    void addCrontab(const std::string& name, Result<std::string> text, const char* format) {
        ReadOptions options = options_;
        options.format = format;
        options.skipBad = true;
        Result<ImportedFile> file =
            text ? readImportedFile(TextStream({name, std::move(*text)}), options) : fail(text.error());
        if (!file)
            return addUnread(name, file.error());
        const std::size_t jobs = file->jobs.size();
        survey_.cronJobs += jobs;
        if (const std::vector<Problem>& skipped = file->reading.skipped; !skipped.empty())
            survey_.places.push_back({name, jobs, describe(skipped.front()), true});
        else
            survey_.places.push_back({name, jobs});
        if (jobs == 0)
            return;
        std::vector<ImportedFile> files;
        files.push_back(std::move(*file));
        if (const Result<Imported> imported = importRead(scratch_, std::move(files), options, false);
            !imported)
            addUnread(name, imported.error());
    }

    void lookAtCron() {
        addCrontab("your crontab", readUserCrontab(), "crontab");
        if (const std::string path = root_ + "/etc/crontab"; !stampOf(path).empty())
            addCrontab(path, readBytes(path), "system-crontab");
        for (const char* name : {"/etc/cron.d", "/var/spool/cron/crontabs", "/etc/cron.hourly",
                                 "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.monthly"}) {
            const std::string folder = root_ + name;
            const bool isSpool = contains(name, "spool");
            const Result<std::vector<std::string>> files = filesIn(folder);
            if (!files)
                addUnread(isSpool ? "other users' crontabs" : folder, files.error());
            else if (!isSpool && !folder.ends_with(".d") && !files->empty())
                survey_.places.push_back(
                    {folder, 0,
                     counted(files->size(), "script") + ", which one line of /etc/crontab or anacron runs"});
            else
                for (const std::string& path : *files)
                    if (!isSpool || !path.ends_with('/' + userName()))
                        addCrontab(path, readBytes(path), isSpool ? "crontab" : "system-crontab");
        }
    }

    Result<void> lookAtTimers(bool isUsers) {
        const std::string name = isUsers ? "your systemd timers" : "the system's systemd timers";
        if (stampOf(root_ + "/run/systemd/system").empty()) {
            if (!isUsers)
                survey_.places.push_back({"systemd timers", 0, "systemd is not running here"});
            return {};
        }
        const Json entry = isUsers ? Json{{"kind", "systemd"}, {"user", "true"}, {"prefix", "user/"}}
                                   : Json{{"kind", "systemd"}};
        const sources::Source source = TRY(sources::Source::from(isUsers ? "user-timers" : "timers", entry));
        const sources::Polled polled = TRY(service::pollEach(scratch_, {&source, 1})).front();
        const auto hasTimerFiles = [] {
            return std::ranges::any_of(filesIn(userFolder("XDG_CONFIG_HOME", ".config") + "/systemd/user")
                                           .value_or(std::vector<std::string>()),
                                       [](const std::string& path) { return path.ends_with(".timer"); });
        };
        if (!polled.failure)
            survey_.timers.push_back({source.name, json::compact(entry)});
        if (!polled.failure || polled.failure->code == ProblemCode::NothingFound)
            survey_.places.push_back({name, polled.lanes});
        else if (isUsers && contains(polled.failure->message, "connect to") && !hasTimerFiles())
            survey_.places.push_back({name, 0, "you have no service manager running"});
        else
            addUnread(name, *polled.failure);
        return {};
    }

    const std::string& root_;
    const ReadOptions& options_;
    Ledger scratch_ = Ledger::inMemory();
    Survey survey_;
};

Line conclusionOf(const Survey& survey) {
    if (survey.standing() == Standing::Attention)
        return {fmt::format("Needs attention: {} of {}.", survey.status->assessment.troubleCount(),
                            counted(survey.status->assessment.lanes.size(), "job")),
                Tone::Bad};
    if (survey.standing() == Standing::Healthy)
        return {"Every job that was due has succeeded.", Tone::Good};
    return {survey.status ? "Nothing is seen to have failed, but not every job's outcome can be seen."
                          : "No job was found.",
            Tone::Warning};
}

Page surveyPage(const Survey& survey) {
    Page::Table places{{"Looked at", "Jobs", ""}};
    for (const Place& place : survey.places)
        places.rows.push_back(
            {place.name, place.jobs > 0 ? std::to_string(place.jobs) : "",
             place.isUnread
                 ? Line("could not be read: " + place.remark, Tone::Warning)
                 : Line(place.remark.empty() && place.jobs == 0 ? "none" : place.remark, Tone::Muted)});
    Page::Table jobs{{"State", "Job", "Schedule", ""}};
    for (const LaneVerdict* verdict :
         survey.status ? survey.status->troubleFirst() : std::vector<const LaneVerdict*>()) {
        const Times& times = survey.status->times;
        const bool isCron = verdict->lane->sourceIdAt(times.asOf).empty();
        jobs.rows.push_back({isCron ? Line("unknown", Tone::Warning) : stateLine(verdict->reason),
                             verdict->lane->id(),
                             scheduleInWords(verdict->lane->settingsAt(times.asOf).schedule),
                             isCron ? "cron keeps no outcomes" : laneDetail(*verdict, times)});
    }
    std::vector<std::string> next;
    if (!survey.timers.empty() || survey.places.front().jobs > 0)
        next.emplace_back("stillgreen discover --adopt    # polls the timers, and offers to have your "
                          "crontab's jobs report");
    if (survey.cronJobs > survey.places.front().jobs)
        next.emplace_back(
            "stillgreen import --dry-run FILE    # gives the lines to paste into one of the other crontabs");
    std::ranges::transform(survey.elsewhere, std::back_inserter(next), &Candidate::command);
    Page page;
    page.table(std::move(places)).table(std::move(jobs)).line(conclusionOf(survey));
    return next.empty() ? page : page.heading("To keep watching").paragraph({next.begin(), next.end()});
}

Json surveyJson(const Survey& survey) {
    const auto placeJson = [](const Place& place) -> Json {
        return {{"name", place.name},
                {"jobs", place.jobs},
                {"read", !place.isUnread},
                {"remark", textOrNull(place.remark)}};
    };
    const auto verdictJson = [&](const LaneVerdict& verdict) {
        return laneJson(verdict, survey.status->times);
    };
    const auto candidateJson = [](const Candidate& candidate) -> Json {
        return {{"name", candidate.name}, {"command", candidate.command}};
    };
    return {{"standing", nameOf(survey.standing())},
            {"places", json::arrayOf(survey.places, placeJson)},
            {"lanes",
             survey.status ? json::arrayOf(survey.status->assessment.lanes, verdictJson) : Json::array()},
            {"couldPoll", json::arrayOf(survey.elsewhere, candidateJson)}};
}

} // namespace

Standing Survey::standing() const {
    const Standing seen = status ? status->assessment.standing : Standing::Unverified;
    return seen == Standing::Healthy && (cronJobs > 0 || std::ranges::any_of(places, &Place::isUnread))
               ? Standing::Unverified
               : seen;
}

Result<Survey> surveyMachine(const std::string& root, const ReadOptions& options) {
    return Surveyor(root, options).run();
}

Report report(const Survey& survey) {
    return {[&] { return surveyPage(survey); }, [&] { return surveyJson(survey); }};
}

} // namespace stillgreen::discovery
