#pragma once

#include "app/service/configuration.h"
#include "app/service/poller.h"
#include "core/base/deadline.h"

#include <map>
#include <mutex>
#include <set>

namespace stillgreen::web {

/// The files that hold a server's keys and tokens, as they are now. A secret whose file has gone is revoked,
/// whatever state the configuration is in. Any thread may use it.
class SecretFiles {
public:
    explicit SecretFiles(service::Log log) : log_(std::move(log)) {}

    /// The file's text, trimmed. Empty if the file is gone, empty or unreadable, and has been so for
    /// `replacementGrace`. Then `consequence`, if given, is logged once. A call costs one `stat` while the
    /// file stays the same.
    [[nodiscard]] std::string textOf(const std::string& path, std::string_view consequence = {});
    /// The present secret of an entry of config.yaml. Empty if it is revoked.
    [[nodiscard]] std::string secretOf(const LimitedSecret& entry);

private:
    struct File {
        std::string stamp;
        std::string text;
        Deadline graceEnds{Duration::zero()};
        std::set<std::string, std::less<>> logged;
    };

    service::Log log_;
    std::mutex mutex_;
    std::map<std::string, File> files_;
};

} // namespace stillgreen::web
