#include "app/api/backend.h"

#include "core/base/text.h"

#include <filesystem>

namespace stillgreen {

Backend::Backend(Settings settings)
    : settings_(std::move(settings)), ledger_(settings_.ledger, {}, settings_.reading) {
    // An agent that asks whether it is still green means now, however old the file is.
    settings_.reading.usesClock = true;
    if (settings_.files)
        files_.emplace(*settings_.files, settings_.reading);
}

Follower& Backend::followerFor(Endpoint::Access access) {
    using Access = Endpoint::Access;
    // A caller has to find again the decisions that it has recorded.
    const bool writesEntries = settings_.grants.contains(Grant::Decisions) ||
                               settings_.grants.contains(Grant::Facts) ||
                               settings_.grants.contains(Grant::Observations);
    if (!files_ || access == Access::Writes || (access == Access::Decisions && writesEntries))
        return ledger_;
    const Workspace workspace = orRefuse(files_->workspace());
    const bool filesHoldIt =
        access == Access::Records || workspace.ledger() != nullptr ||
        (access == Access::Lanes ? workspace.hasLanes() : !orRefuse(workspace.entries({})).empty());
    return filesHoldIt ? *files_ : ledger_;
}

std::vector<Parameter> withGrantFlags(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {{"--allow", "KINDS", "Let callers write some of facts,decisions,observations,runs,acks,lanes.",
          Parameter::Count::Any},
         {"--allow-write", "", "Let them write all of those."},
         {"--root", "DIR", "Let them observe the files in this folder. May be repeated.",
          Parameter::Count::Any}});
    return parameters;
}

Result<Backend::Settings> backendSettingsFrom(const Call& call) {
    Backend::Settings settings{.ledger = TRY(call.scopedLedger()), .reading = TRY(call.importing())};
    for (const std::string_view name :
         call.has("--allow-write") ? allNames<Grant> : std::span<const std::string_view>())
        settings.grants.insert(*fromName<Grant>(name));
    for (const std::string& names : call.list("--allow"))
        for (const std::string_view name : split(names, ","))
            settings.grants.insert(TRY(parseChoice<Grant>(trimmed(name)).map_error([](Problem problem) {
                problem.code = ProblemCode::Usage;
                return atPath(std::move(problem), "--allow");
            })));
    for (const std::string& root : call.list("--root")) {
        if (std::error_code error; !std::filesystem::is_directory(root, error))
            return fail({.message = "there is no folder " + inQuotes(root), .where = {.path = "--root"}});
        settings.roots.push_back(realPath(root));
    }
    return settings;
}

} // namespace stillgreen
