#pragma once

#include "app/config/access.h"
#include "app/config/config_file.h"
#include "app/notify/settings.h"
#include "app/sources/source.h"
#include "app/storage/retention.h"

#include <map>

namespace stillgreen::service {

/// Every section of config.yaml, read at one moment, for a process that keeps running.
struct Configuration {
    notify::Settings notifications;
    std::vector<sources::Source> sources;
    std::vector<std::string> publicTags; ///< Lanes with these tags are shown without the token.
    Retention retention;
    LimitedAccess access;
    /// The files that its secrets were read from, and the stamp that each had just before.
    std::map<std::string, std::string> secretFiles;

    /// Reads config.yaml and its secrets. An error in any section fails the load, even in a section that only
    /// another command uses. If there is no file, nothing is configured.
    [[nodiscard]] static Result<std::shared_ptr<const Configuration>> load();
};

[[nodiscard]] inline std::shared_ptr<const notify::Settings>
notificationsOf(const std::shared_ptr<const Configuration>& configuration) {
    return {configuration, &configuration->notifications};
}

} // namespace stillgreen::service
