#include "app/sources/source.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen::sources {
namespace {

/// `url` is the status page as people open it: `SITE/status/SLUG`, or `SITE/status` for the page `default`.
Fetcher configureUptimeKuma(ConfigEntry& settings) {
    const std::string url = settings.url();
    const std::string_view page = std::string_view(url).substr(0, url.find_first_of("?#"));
    std::vector<std::string_view> parts = split(page.substr(0, page.find_last_not_of('/') + 1), "/");
    constexpr std::size_t partsOfSite = 3;
    std::string slug = "default";
    if (parts.size() > partsOfSite + 1 && parts[parts.size() - 2] == "status") {
        slug = parts.back();
        parts.pop_back();
    }
    const bool isStatusPage = parts.size() > partsOfSite && parts.back() == "status";
    if (isStatusPage)
        parts.pop_back();
    const WebApi server{fmt::to_string(fmt::join(parts, "/")), settings.authorization()};
    return [server, slug, isStatusPage](Fetch& fetch) {
        if (!isStatusPage)
            failPoll("its url is not that of a status page",
                     "Write it like https://kuma.example.com/status/jobs");
        for (const std::string_view path : {"/api/status-page/", "/api/status-page/heartbeat/"})
            fetch.answers.push_back(
                {"", server.get(fetch, fmt::format("{}{}{}", server.root, path, slug)).body, "uptime-kuma"});
    };
}

} // namespace

const SourceKind uptimeKumaKind{"uptime-kuma", "url token user password validFor", configureUptimeKuma};

} // namespace stillgreen::sources
