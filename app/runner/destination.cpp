#include "app/runner/destination.h"

#include "app/lanes/ping_key.h"
#include "app/lanes/recording.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/net/http_client.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

Result<std::string> eventsUrlOf(const std::string& url) {
    if (http::originOf(url).empty())
        return fail(ProblemCode::Usage, "--to is not an HTTP or HTTPS URL");
    std::string path = http::pathOf(url);
    path.erase(path.find_last_not_of('/') + 1);
    if (path.ends_with("/ping"))
        path.erase(path.rfind('/'));
    if (!contains(path, "/ping/"))
        path += "/ping/" + percentEncoded(TRY(PingKey::load()).text());
    return http::withPath(url, path.ends_with("/events") ? path : path + "/events");
}

Result<void> post(const std::string& url, std::string lines, Deadline deadline) {
    const http::Response response = TRY(http::exchange({.url = url,
                                                        .headers = {"Content-Type: application/x-ndjson"},
                                                        .body = std::move(lines),
                                                        .deadline = deadline,
                                                        .maxBytes = limits::mebibyte}));
    // Only our own answer shows that it is stored. A login page may say 200 too.
    if (response.status == 200 && response.body == "OK")
        return {};
    return fail(ProblemCode::Io, fmt::format("{} answered {} {}{}", http::originOf(url), response.status,
                                             inQuotes(trimmed(response.body)),
                                             response.status == 404 ? ", so check the ping key" : ""));
}

/// What does not get through stays for the next run.
void postSpooled(const std::string& url, const Spool& spool, Deadline deadline) {
    std::vector<std::string> waiting = spool.files();
    while (!waiting.empty() && !deadline.passed()) {
        std::string lines;
        std::vector<std::string> files;
        for (; !waiting.empty() && lines.size() < maxEventBytes / 2; waiting.pop_back()) {
            if (const std::optional<Event> event = Spool::read(waiting.back()).value_or(std::nullopt)) {
                lines += eventLine(*event) + '\n';
                files.push_back(waiting.back());
            }
        }
        if (!files.empty() && post(url, std::move(lines), deadline))
            std::ranges::for_each(files, Spool::remove);
    }
}

} // namespace

Destination Destination::of(const Ledger& ledger) {
    return {[ledger](const Run& report, Duration timeout) {
                return ledger.append({report}, instantOf(report), {}, timeout).map([](Appended appended) {
                    std::ranges::transform(appended.undeclaredLanes, appended.undeclaredLanes.begin(),
                                           undeclaredLaneHint);
                    return appended.undeclaredLanes;
                });
            },
            [ledger](const Run& report) { return ledger.spool(report); },
            [ledger] { ledger.engine().keepConnections(false); }};
}

Destination Destination::ofServer(const std::string& url) {
    // By its origin alone, so that what was spooled under a wrong key is delivered under the right one.
    const Spool spool = Spool::forServer(http::originOf(url));
    return {[url, spool](const Run& report, Duration timeout) -> Result<std::vector<std::string>> {
                const Deadline deadline(timeout);
                const std::string events = TRY(eventsUrlOf(url));
                TRY(post(events, eventLine(report) + '\n', deadline));
                postSpooled(events, spool, deadline);
                return {};
            },
            [spool](const Run& report) { return spool.add(report); }};
}

} // namespace stillgreen
