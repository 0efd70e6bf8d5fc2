#include "app/discovery/survey.h"

#include "app/discovery/cron_places.h"
#include "app/present/lane_words.h"
#include "app/sources/importing.h"
#include "app/sources/syncing.h"
#include "core/base/folders.h"
#include "core/json/array.h"
#include "core/net/url.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen::discovery {
namespace {

std::vector<Candidate> kubernetesContexts() {
    std::string paths = environmentValue("KUBECONFIG");
    if (paths.empty())
        paths = homeFolder() + "/.kube/config";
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
        // A broken kubeconfig is skipped here, since kubectl explains its errors better.
        if (const Result<Input> file = readInput(std::string(path)))
            std::ignore = yaml::decodeFile(file->name, file->text, read);
    }
    return contexts;
}

/// Suggests a source for a Git remote such as `https://host/path.git`, `ssh://git@host:22/path.git` or
/// `git@host:path.git`. Returns nothing unless the host is GitHub or GitLab.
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
    if (path.ends_with(".git"))
        path.resize(path.rfind('.'));
    const std::string name = path.substr(path.rfind('/') + 1);
    const bool isGitHub = contains(host, "github");
    std::string server;
    if (!isOneOf(host, "github.com gitlab.com"))
        server = " url=" + shellWord("https://" + host + (isGitHub ? "/api/v3" : ""));
    const char* command = "stillgreen source add gitlab --name {} project={}{} token.env=GITLAB_TOKEN";
    if (isGitHub)
        command = "stillgreen source add github --name {} repo={}{} token.env=GITHUB_TOKEN";
    return Candidate{name, {}, fmt::format(fmt::runtime(command), shellWord(name), shellWord(path), server)};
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
        lookAtOtherManagers();
        survey_.elsewhere = kubernetesContexts();
        std::ranges::move(gitRemotes(), std::back_inserter(survey_.elsewhere));

        const std::set<std::string> ids = TRY(emptyIfAbsent(scratch_.laneIds()));
        StatusQuery query{.now = clockNow(), .zone = options_.zone.value_or(Zone::local().value_or(Zone()))};
        std::ranges::copy_if(ids, std::back_inserter(query.lanes),
                             [](const std::string& id) { return !isSourceLane(id); });
        if (!query.lanes.empty())
            survey_.status = TRY(statusOf(Workspace::of(scratch_), query));
        return std::move(survey_);
    }

private:
    void addUnread(std::string name, const Problem& problem) {
        survey_.places.push_back(Place::unread(std::move(name), problem));
    }

    void lookAtCron() {
        CronPlaces found = findCronPlaces(root_, options_);
        survey_.places = std::move(found.places);
        for (ImportedFile& crontab : found.crontabs) {
            survey_.cronJobs += crontab.jobs.size();
            const std::string name = crontab.reading.file;
            std::vector<ImportedFile> files;
            files.push_back(std::move(crontab));
            if (const Result<Imported> imported = importRead(scratch_, std::move(files), options_, false);
                !imported)
                addUnread(name, imported.error());
        }
    }

    /// A user who lingers has a service manager that runs timers while nobody is logged in.
    void lookAtOtherManagers() {
        const std::string folder = root_ + "/var/lib/systemd/linger";
        const Result<std::vector<std::string>> users = filesIn(folder);
        if (!users)
            return addUnread(folder, users.error());
        for (const std::string& path : *users)
            if (const std::string user = std::filesystem::path(path).filename(); user != userName())
                addUnread(user + "'s systemd timers", {.message = "only that user can list them"});
    }

    Result<void> lookAtTimers(bool isUsers) {
        const std::string name = isUsers ? "your systemd timers" : "the system's systemd timers";
        if (stampOf(root_ + "/run/systemd/system").empty()) {
            if (!isUsers)
                survey_.places.push_back({"systemd timers", 0, "systemd is not running here"});
            return {};
        }
        Json entry{{"kind", "systemd"}};
        if (isUsers)
            entry.update(Json{{"user", "true"}, {"prefix", "user/"}});
        const sources::Source source = TRY(sources::Source::from(isUsers ? "user-timers" : "timers", entry));
        const sources::Polled polled = TRY(sources::pollEach(scratch_, {&source, 1})).front();
        const auto hasTimerFiles = [] {
            return std::ranges::any_of(filesIn(userFolder("XDG_CONFIG_HOME", ".config") + "/systemd/user")
                                           .value_or(std::vector<std::string>()),
                                       [](const std::string& path) { return path.ends_with(".timer"); });
        };
        if (!polled.failure)
            survey_.timers.push_back({source.name, json::compact(entry)});
        if (!polled.failure || polled.failure->code == ProblemCode::NothingFound)
            survey_.places.push_back({.name = name, .jobs = polled.lanes, .isPolled = !polled.failure});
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
    if (survey.status || std::ranges::any_of(survey.places, &Place::barsGreen))
        return {"Nothing is seen to have failed, but not every job's outcome can be seen.", Tone::Warning};
    return {"No job was found.", Tone::Warning};
}

Line remarkLineOf(const Place& place) {
    if (place.isUnread)
        return {"could not be read: " + place.remark, Tone::Warning};
    return {place.remark.empty() && place.jobs == 0 ? "none" : place.remark, Tone::Muted};
}

Page::Table foundJobsTable(const Status& status) {
    Page::Table jobs{{"State", "Job", "Schedule", ""}};
    for (const LaneVerdict* verdict : status.troubleFirst()) {
        const Lane& lane = *verdict->lane;
        const std::string schedule = scheduleInWords(lane.settingsAt(status.times.asOf).schedule);
        const bool isCron = lane.sourceIdAt(status.times.asOf).empty();
        if (isCron && !has(verdict->gaps, Gap::Unreadable))
            jobs.rows.push_back(
                {Line("unknown", Tone::Warning), lane.id(), schedule, "cron keeps no outcomes"});
        else
            jobs.rows.push_back(
                {stateLine(verdict->reason), lane.id(), schedule, laneDetail(*verdict, status.times)});
    }
    return jobs;
}

Page surveyPage(const Survey& survey) {
    Page::Table places{{"Looked at", "Jobs", ""}};
    for (const Place& place : survey.places)
        places.rows.push_back(
            {place.name, place.jobs > 0 ? std::to_string(place.jobs) : "", remarkLineOf(place)});
    std::vector<std::string> next;
    if (!survey.timers.empty() || survey.places.front().jobs > 0)
        next.emplace_back("stillgreen discover --adopt    # polls the timers, and offers to have your "
                          "crontab's jobs report");
    if (survey.cronJobs > survey.places.front().jobs)
        next.emplace_back(
            "stillgreen import --dry-run FILE    # gives the lines to paste into one of the other crontabs");
    std::ranges::transform(survey.elsewhere, std::back_inserter(next), &Candidate::command);
    std::vector<Line> warnings;
    for (const Place& place : survey.places)
        for (const std::string& warning : place.warnings)
            warnings.emplace_back(warning, Tone::Warning);
    Page page;
    page.table(std::move(places));
    if (survey.status)
        page.table(foundJobsTable(*survey.status));
    page.paragraph(std::move(warnings)).line(conclusionOf(survey));
    if (!next.empty())
        page.heading("To keep watching").paragraph({next.begin(), next.end()});
    return page;
}

Json surveyJson(const Survey& survey) {
    const auto placeJson = [](const Place& place) -> Json {
        return {{"name", place.name},
                {"jobs", place.jobs},
                {"read", !place.isUnread},
                {"outcomesSeen", !place.barsGreen()},
                {"remark", textOrNull(place.remark)},
                {"warnings", place.warnings}};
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

Place Place::unread(std::string name, const Problem& problem) {
    return {.name = std::move(name),
            .remark = std::string(trimmed(problem.message + ' ' + problem.help)),
            .isUnread = true};
}

Standing Survey::standing() const {
    if (!status)
        return Standing::Unverified;
    if (status->assessment.standing == Standing::Healthy && std::ranges::any_of(places, &Place::barsGreen))
        return Standing::Unverified;
    return status->assessment.standing;
}

Result<Survey> surveyMachine(const std::string& root, const ReadOptions& options) {
    if (std::error_code error; !root.empty() && !std::filesystem::is_directory(root, error))
        return fail(ProblemCode::NotFound, fmt::format("--root is {}, which is no folder", inQuotes(root)));
    return Surveyor(root, options).run();
}

Report report(const Survey& survey) {
    return {[&] { return surveyPage(survey); }, [&] { return surveyJson(survey); }};
}

} // namespace stillgreen::discovery
