#include "app/sources/source.h"

namespace stillgreen::sources {
namespace {

/// Borg gives times in its reader's zone and does not say which, and a running backup holds the lock.
Fetcher configureBorg(ConfigEntry& settings) {
    Program borg(settings, {"borg"});
    borg.setVariable("BORG_REPO", textOrSecret(settings, "repo"));
    borg.setVariable("BORG_PASSPHRASE", settings.optionalSecret("password"));
    borg.setVariable("TZ", "UTC");
    return [borg](Fetch& fetch) {
        const std::vector<std::string> arguments{"list", "--json", "--bypass-lock", "--format",
                                                 "{end}{hostname}"};
        fetch.zone = Zone();
        fetch.answers.push_back({"borg's answer", borg.run(fetch, arguments).output, "borg"});
    };
}

} // namespace

const SourceKind borgKind{"borg", "repo password lane program env", configureBorg};

} // namespace stillgreen::sources
