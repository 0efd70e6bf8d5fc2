#include "app/sources/source.h"

namespace stillgreen::sources {
namespace {

/// The arguments with which that version lists every archive. borg 1 hides checkpoints from 1.2 on, and a
/// running backup holds its lock. borg 2 has no checkpoints, and lets a reader work beside a backup.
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

/// borg 1 gives times in its reader's zone, and does not say which.
Fetcher configureBorg(ConfigEntry& settings) {
    Program borg(settings, {"borg"});
    borg.setVariable("BORG_REPO", textOrSecret(settings, "repo"));
    borg.setVariable("BORG_PASSPHRASE", settings.optionalSecret("password"));
    borg.setVariable("TZ", "UTC");
    return [borg](Fetch& fetch) {
        std::string listing = borg.run(fetch, borgListing(borg.run(fetch, {"--version"}).output)).output;
        // A checkpoint turns into a failure as it ages, so such an answer must not pass for the same as the
        // last.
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
