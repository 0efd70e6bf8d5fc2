#pragma once

#include "app/notify/settings.h"

namespace stillgreen::service {

/// The user's config.yaml. docs/incidents.md gives its format.
struct Configuration {
    notify::Settings notifications;
    std::vector<std::string> publicTags; ///< Their lanes' states are shown without the token.

    /// `$XDG_CONFIG_HOME/stillgreen/config.yaml`
    [[nodiscard]] static std::string path();
    /// As the file and its secrets stand now. With no file, nothing is configured.
    [[nodiscard]] static Result<std::shared_ptr<const Configuration>> load();
};

[[nodiscard]] inline std::shared_ptr<const notify::Settings>
notificationsOf(const std::shared_ptr<const Configuration>& configuration) {
    return {configuration, &configuration->notifications};
}

} // namespace stillgreen::service
