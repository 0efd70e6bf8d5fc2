#include "app/http/uptime.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace stillgreen::web {

Result<Uptime> Uptime::begin(const Ledger& ledger, Instant now) {
    // The time is in whole seconds and up to a second old, so a shorter gap may be a server that is running.
    constexpr Duration shortestOutage = std::chrono::seconds(3);
    const std::string folder = stateFolder() + "/listening";
    const std::string path = folder + '/' + sha256(ledger.identity());

    if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
        const Outage outage{Instant(std::chrono::seconds(status.st_mtime)), now};
        if (now - outage.at >= shortestOutage && !ledger.append({outage}, now, {}, std::chrono::seconds(2)))
            TRY(ledger.spool(outage));
    }
    Uptime uptime;
    if (makePrivateFolder(folder))
        uptime.file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (!uptime.file_)
        return fail(systemProblem("create", path));
    uptime.noteAlive();
    return uptime;
}

void Uptime::noteAlive() const {
    ::futimens(file_.number(), nullptr);
}

} // namespace stillgreen::web
