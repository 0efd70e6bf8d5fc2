#include "app/config/config_file.h"
#include "app/hook/operations.h"
#include "app/hook/rules.h"
#include "app/hook/standing.h"
#include "app/hook/tracking.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

struct SessionChoice {
    std::string session;
    bool isForAll = false;
};

/// Calls `visit` with each chosen session, once its files have been looked at.
Result<void> forEachSession(const SessionChoice& choice,
                            const std::function<Result<void>(hook::LockedSession&)>& visit) {
    std::vector<std::string> places = hook::placesOfSessions();
    if (!choice.session.empty()) {
        places = {hook::placeOfSession(choice.session)};
        if (stampOf(places.front()).empty())
            return fail(ProblemCode::NotFound, "there is no session " + inQuotes(choice.session),
                        "`stillgreen hook status --all` lists them.");
    }
    const std::string here = realPath(".");
    for (const std::string& place : places) {
        hook::LockedSession locked = TRY(hook::LockedSession::open(place));
        const std::string folder = realPath(locked.session.folder);
        const bool isNear =
            !locked.session.folder.empty() && (isWithin(here, folder) || isWithin(folder, here));
        if (!isNear && !choice.isForAll && choice.session.empty())
            continue;
        hook::lookAtFiles(locked.session, locked.session.lastAt + std::chrono::microseconds(1));
        TRY(visit(locked));
    }
    return {};
}

/// What one agent of a session has seen.
struct AgentStatus {
    std::string session;
    std::string subagent;
    std::string folder;
    Instant lastAt;
    std::size_t files = 0;
    std::map<std::string, hook::Standing> changes;

    bool isBlocked() const {
        return std::ranges::any_of(changes, [](const auto& each) { return blocksEveryAction(each.second); });
    }
};

using AgentStatuses = std::vector<AgentStatus>;

Result<AgentStatuses> statusOfSessions(const SessionChoice& choice, const Context& /*context*/) {
    const HookSettings settings = TRY(readConfiguration(hookSettingsIn));
    AgentStatuses statuses;
    TRY(forEachSession(choice, [&](hook::LockedSession& locked) -> Result<void> {
        hook::Session& session = locked.session;
        for (auto& [subagent, files] : session.agents)
            statuses.push_back({session.id, subagent, session.folder,
                                std::chrono::floor<Duration>(session.lastAt), files.size(),
                                standingsOf(files, session, settings.ignored, hook::momentNow())});
        return {};
    }));
    std::ranges::stable_sort(statuses, std::greater(), &AgentStatus::lastAt);
    return statuses;
}

std::string_view standingInWords(hook::Standing standing) {
    constexpr auto all =
        nameList("is current", "is on the ignore list, and blocks nothing",
                 "was only searched, and blocks only an edit of it",
                 "was changed by another agent of the session, and blocks only a call that names it",
                 "changes all the time, and blocks only a call that names it",
                 "is ignored by Git, and blocks only a call that names it", "is gone", "has changed");
    return all.at(static_cast<std::size_t>(standing));
}

Page statusesPage(const AgentStatuses& statuses, const Zone& zone) {
    Page page;
    for (const AgentStatus& status : statuses) {
        std::vector<Line> lines{
            Line(status.isBlocked() ? "blocked" : "clear", status.isBlocked() ? Tone::Bad : Tone::Good)
                .add(fmt::format(" {}{} in {}: {}, last call {}", status.session,
                                 status.subagent.empty() ? "" : ", subagent " + status.subagent + ',',
                                 status.folder, counted(status.files, "file"),
                                 formatInstant(status.lastAt, zone)))};
        for (const auto& [path, standing] : status.changes)
            lines.emplace_back(fmt::format("  - {} {}", path, standingInWords(standing)));
        page.paragraph(std::move(lines));
    }
    return page.orIfEmpty("The hook has seen no session here. `--all` lists those of every folder.");
}

Json statusesJson(const AgentStatuses& statuses) {
    Json list = Json::array();
    for (const AgentStatus& status : statuses) {
        Json changes = Json::array();
        for (const auto& [path, standing] : status.changes)
            changes.push_back({{"path", path}, {"state", nameOf(standing)}});
        list.push_back({{"session", status.session},
                        {"subagent", textOrNull(status.subagent)},
                        {"folder", status.folder},
                        {"lastCallAt", toJson(status.lastAt)},
                        {"files", status.files},
                        {"blocked", status.isBlocked()},
                        {"changes", std::move(changes)}});
    }
    return {{"sessions", std::move(list)}};
}

Reply showStatuses(const AgentStatuses& statuses, const SessionChoice& /*choice*/, const Options& options) {
    return {{[&] { return statusesPage(statuses, options.zone()); }, [&] { return statusesJson(statuses); }},
            exitAttentionIf(std::ranges::any_of(statuses, &AgentStatus::isBlocked))};
}

struct ForgetFiles {
    std::vector<std::string> paths;
    bool isForChanged = false;
    std::string session;
    bool isForAll = false;
};

struct ForgottenFiles {
    std::set<std::string> paths;
};

Result<ForgottenFiles> forgetFiles(const ForgetFiles& request, const Context& /*context*/) {
    std::vector<std::string> places;
    std::ranges::transform(request.paths, std::back_inserter(places), realPath);
    const auto isNamed = [&](const std::string& path) {
        const std::string real = realPath(path);
        return std::ranges::any_of(places, [&](const std::string& place) { return isWithin(real, place); });
    };
    ForgottenFiles forgotten;
    const SessionChoice choice{request.session, request.isForAll || !places.empty()};
    TRY(forEachSession(choice, [&](hook::LockedSession& locked) {
        for (auto& [subagent, files] : locked.session.agents)
            std::erase_if(files, [&](const auto& each) {
                if ((request.isForChanged && each.second.isCurrent()) ||
                    (!places.empty() && !isNamed(each.first)))
                    return false;
                forgotten.paths.insert(each.first);
                return true;
            });
        return locked.save();
    }));
    return forgotten;
}

Reply showForgotten(const ForgottenFiles& forgotten) {
    return {{[&] { return Page().line(fmt::format("Forgot {}.", counted(forgotten.paths.size(), "file"))); },
             [&]() -> Json {
                 return {{"forgotten", forgotten.paths}};
             }}};
}

} // namespace

Operation hookStatusOperation() {
    return {.name = "hook status",
            .summary = "List the agents' sessions in this folder, and the changes that block them.",
            .details = "It exits 1 if one of them is blocked.",
            .example = "stillgreen hook status",
            .parameters = {{&SessionChoice::session, "--session", "ID", "Only this session."},
                           {&SessionChoice::isForAll, "--all", "", "The sessions of every folder."}},
            .run = answeredBy(statusOfSessions, showStatuses),
            .reach = {Place::Anywhere},
            .usesClock = true};
}

Operation hookForgetOperation() {
    return {
        .name = "hook forget",
        .summary = "Forget that agents have read files, so that changes to them block nothing.",
        .details = "A file counts again once an agent reads it again.",
        .example = "stillgreen hook forget deploy.env\nstillgreen hook forget --changed",
        .parameters = {{&ForgetFiles::paths, "FILE", "",
                        "Files or folders, in any session. By default every file of this folder's sessions."},
                       {&ForgetFiles::isForChanged, "--changed", "", "Only files that have changed."},
                       {&ForgetFiles::session, "--session", "ID", "Only in this session."},
                       {&ForgetFiles::isForAll, "--all", "", "In the sessions of every folder."}},
        .run = answeredBy(forgetFiles, showForgotten),
        .reach = {Place::Anywhere}};
}

} // namespace stillgreen
