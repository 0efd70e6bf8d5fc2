#include "app/api/backend.h"

#include "app/config/issued_secrets.h"
#include "app/decisions/operations.h"
#include "core/base/text.h"

#include <algorithm>
#include <filesystem>

namespace stillgreen {

Backend::Backend(Settings settings)
    : settings_(std::move(settings)), whole_(settings_.ledger, settings_.reading) {
    // An agent that asks whether it is still green means now, however old the file is.
    settings_.reading.usesClock = true;
    if (settings_.files)
        files_.emplace(*settings_.files, settings_.reading);
}

bool Backend::offersTool(const Operation& operation) const {
    if (!operation.endpoint.isTool || !authorise(callerVia("mcp"), Request::blank(operation)))
        return false;
    return settings_.server == nullptr ||
           authorise(settings_.serversCaller, Request::blank(operationSentFor(operation)));
}

Result<Backend::View*> Backend::viewFor(const Caller& caller) {
    if (!caller.isNarrow())
        return &whole_;
    const std::scoped_lock lock(narrowing_);
    if (const auto found = narrowViews_.find(caller.lanes); found != narrowViews_.end())
        return &found->second;
    Ledger narrowed = TRY(ledger().narrowedTo(caller.lanes));
    return &narrowViews_.try_emplace(caller.lanes, std::move(narrowed), settings_.reading).first->second;
}

Result<Reply> Backend::run(const Caller& caller, const Request& request) {
    if (settings_.server != nullptr &&
        TRY(followerFor(request.operation->endpoint.access)) == &whole_.follower) {
        TRY(authorise(caller, request));
        return runThrough(*settings_.server, request, caller, ledger().scope());
    }
    View* const view = TRY(viewFor(caller));
    // A narrowed ledger takes no hashes of UUIDs, and the other servers need them before the URLs are shown.
    if (const auto showsUrls = request.operation->reach.showsPingUrls;
        caller.isNarrow() && showsUrls != nullptr && showsUrls(request.arguments)) {
        TRY(authorise(caller, request));
        const std::set<std::string> ids = TRY(view->ledger.laneIds());
        const PingKey key = TRY(PingKey::load());
        TRY(shareUuids(ledger(), key, std::vector(ids.begin(), ids.end())));
    }
    const auto findFollower = [&](Endpoint::Access access) -> Result<Follower*> {
        return caller.isNarrow() ? &view->follower : followerFor(access);
    };
    return LocalClient(caller, view->ledger, findFollower).run(request);
}

Options Backend::defaultOptions() const {
    Options options{.reading = settings_.reading, .format = Format::Json};
    options.reading.now = clockNow();
    return options;
}

Result<Follower*> Backend::followerFor(Endpoint::Access access) {
    using Access = Endpoint::Access;
    // A caller has to find again the decisions that it has recorded.
    const bool writesEntries = settings_.grants.contains(Grant::Decisions) ||
                               settings_.grants.contains(Grant::Facts) ||
                               settings_.grants.contains(Grant::Observations);
    if (!files_ || access == Access::Writes || (access == Access::Decisions && writesEntries))
        return &whole_.follower;
    const Workspace workspace = TRY(files_->workspace());
    if (access == Access::Records || workspace.ledger() != nullptr)
        return &*files_;
    const bool filesHoldIt =
        access == Access::Lanes ? workspace.hasLanes() : !TRY(workspace.entries({})).empty();
    return filesHoldIt ? &*files_ : &whole_.follower;
}

Result<Reply> runThrough(const Client& server, Request request, const Caller& caller,
                         const std::string& scope) {
    Context context = server.contextFor(request);
    context.caller = caller;
    context.ledger = TRY(context.ledger.inScope(scope));
    const Parameters& parameters = request.operation->parameters;
    // The server knows nothing of the scope unless the request names it.
    if (const auto named = std::ranges::find(parameters, "--scope", &Parameter::name);
        named != parameters.end()) {
        const Ledger scoped = TRY(context.ledgerIn(named->argument.textsIn(request).front()));
        TRY(named->argument.read(request, scoped.scope(), named->name));
    }
    return request.operation->reach.place == Place::Caller ? answer(request, context) : server.run(request);
}

Parameters withGrantFlags(const Accessor<GrantFlags>& flags, Parameters parameters) {
    parameters.insert(
        parameters.end(),
        {{flags.part(&GrantFlags::kinds), "--allow", "KINDS",
          "Let callers write some of facts,decisions,observations,runs,acks,lanes."},
         {flags.part(&GrantFlags::allowsAll), "--allow-write", "", "Let them write all of those."},
         {flags.part(&GrantFlags::roots), "--root", "DIR",
          "Let them observe the files in this folder. May be repeated."}});
    return parameters;
}

Result<Backend::Settings> GrantFlags::settingsFor(Ledger ledger, ReadOptions reading) const {
    Backend::Settings settings{.ledger = std::move(ledger), .reading = std::move(reading)};
    for (const std::string_view name : allowsAll ? allNames<Grant> : std::span<const std::string_view>())
        settings.grants.insert(*fromName<Grant>(name));
    for (const std::string& names : kinds)
        for (const std::string_view name : split(names, ","))
            settings.grants.insert(TRY(parseChoice<Grant>(trimmed(name)).map_error([](Problem problem) {
                problem.code = ProblemCode::Usage;
                return atPath(std::move(problem), "--allow");
            })));
    for (const std::string& root : roots) {
        if (std::error_code error; !std::filesystem::is_directory(root, error))
            return fail({.message = "there is no folder " + inQuotes(root), .where = {.path = "--root"}});
        settings.roots.push_back(realPath(root));
    }
    return settings;
}

} // namespace stillgreen
