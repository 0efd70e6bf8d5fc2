#include "core/base/text.h"
#include "core/net/http_client.h"
#include "core/probes/settings.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::probes {

ProbeResult probeHttp(const Request& request) {
    constexpr int maxRedirects = 10;
    const ProbeDefinition& definition = request.definition;
    const ProbeSettings settings = request.loadSettings();
    std::string url = contains(definition.target, "://") ? definition.target
                                                         : named("URL", definition.target, settings.urls)();
    const std::string firstOrigin = http::originOf(url);

    bool hasLeft = false;
    for (int redirects = 0; redirects <= maxRedirects; ++redirects) {
        const std::string origin = http::originOf(url);
        if (origin.empty())
            giveUp("this leads to something other than an HTTP or HTTPS URL");
        if (definition.restricted && std::ranges::count(settings.callerOrigins, origin) == 0)
            refuseCaller(origin);
        http::Request get{.url = url,
                          .deadline = request.deadline,
                          .maxBytes = static_cast<std::size_t>(definition.maxFileBytes)};
        hasLeft = hasLeft || origin != firstOrigin;
        if (const auto found = settings.origins.find(origin); found != settings.origins.end()) {
            get.authorities = found->second.authorities;
            if (!hasLeft)
                for (const auto& [header, secret] : found->second.headers)
                    get.headers.push_back(fmt::format("{}: {}", header, trimmed(secret())));
        }

        http::Response response = orRefuse(http::exchange(get));
        if (!response.redirect.empty()) {
            url = std::move(response.redirect);
            continue;
        }
        const std::string status = fmt::format("HTTP {}", response.status);
        if (response.status == 404 || response.status == 410)
            return {.summary = status, .gone = true};
        if (response.status / 100 != 2)
            giveUp("the server answered " + status);
        const std::string summary = status + ", " + counted(response.body.size(), "byte");
        // The frame leaves out the first URL, so that changing the token in a named URL is no change of the
        // source.
        std::string frame;
        if (response.status != 200 || redirects > 0)
            frame = status + ' ' + (redirects > 0 ? url : "");
        return {std::move(response.body), std::move(frame), summary, std::move(response.headers)};
    }
    giveUp(fmt::format("the server redirected more than {} times", maxRedirects));
}

} // namespace stillgreen::probes
