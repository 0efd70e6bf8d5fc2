#include "app/sources/source.h"

namespace stillgreen::sources {
namespace {

/// The arguments with which this version of borg lists every archive. borg 1 hides checkpoints from 1.2 on,
/// and a running backup holds its lock. borg 2 has no checkpoints, and lets a reader work beside a backup.
std::vector<std::string> borgListing(std::string_view versionLine) {
    const auto parts = words(versionLine);
    const std::string_view version = parts.empty() ? "" : parts.back();
    std::vector<std::string> arguments{"list", "--json", "--format", "{end}{hostname}"};
    if (version.starts_with("2.")) {
        arguments.front() = "repo-list";
        return arguments;
    }
    arguments.emplace_back("--bypass-lock");
    if (!version.starts_with("1.1."))
        arguments.emplace_back("--consider-checkpoints");
    return arguments;
}

/// borg 1 prints local times without naming the zone, so it is run in UTC.
Fetcher configureBorg(ConfigEntry& settings) {
    Program borg(settings, {"borg"});
    borg.setVariable("BORG_REPO", textOrSecret(settings, "repo"));
    borg.setVariable("BORG_PASSPHRASE", settings.optionalSecret("password"));
    borg.setVariable("TZ", "UTC");
    return [borg](Fetch& fetch) {
        std::string listing = borg.run(fetch, borgListing(borg.run(fetch, {"--version"}).output)).output;
        // A checkpoint becomes a failure as it ages. A listing with one gets a new name at each poll, so that
        // it is never skipped as unchanged.
        std::string name = "borg's answer";
        if (contains(listing, ".checkpoint"))
            name += " of " + formatInstant(fetch.now);
        fetch.zone = Zone();
        fetch.answers.push_back({name, std::move(listing), "borg"});
    };
}

} // namespace

const SourceKind borgKind{"borg", "repo password lane program env", configureBorg};

} // namespace stillgreen::sources
