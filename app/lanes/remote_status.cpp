#include "app/lanes/remote_status.h"

#include "app/lanes/operations.h"
#include "app/operation/own_server.h"
#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/net/http_client.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

std::string statusUrlOf(const Call& call, const std::string& server) {
    std::string url = server.substr(0, server.find_last_not_of('/') + 1) +
                      "/v1/status?problems=" + (call.has("--problems") ? "true" : "false");
    for (const auto& [flag, key] : {std::pair{"--lane", "lanes"}, {"--tag", "tags"}, {"--owner", "owners"}})
        for (const std::string& value : call.list(flag))
            url += fmt::format("&{}={}", key, http::pathSegment(value));
    return url + (call.asOf() ? "&asOf=" + formatInstant(*call.asOf()) : "");
}

/// Throws a Refusal for what is not a status.
Page remotePage(const json::Value& status, const std::string& server, const Zone& zone) {
    const auto standing = status.at("standing").choice<Standing>();
    const Instant asOf = status.at("asOf").instant();
    const Times times{asOf, zone};
    Page::Table lanes{{"State", "Lane", "Reason"}};
    status.at("lanes").forEachItem([&](const json::Value& lane) {
        // A later release may have a reason that this one does not know.
        const std::optional<Reason> reason = fromName<Reason>(lane.textAt("reason"));
        lanes.rows.push_back({reason ? stateLine(*reason) : Line(lane.textAt("state")), lane.textAt("label"),
                              lane.textAt("detail")});
    });
    const auto holdsUntil = status.maybe("holdsUntil", &json::Value::instant);
    return Page()
        .heading(status.at("question").string())
        .line({fmt::format("As of {}, from {}. The server gives times in UTC.", times.full(asOf),
                           http::originOf(server)),
               Tone::Muted})
        .table({.rows = {{"Naive", status.textAt("naiveVerdict"), ""},
                         {{"Governed", Tone::Strong},
                          {standingInWords(standing), toneOf(standing)},
                          fmt::format("({})", status.textAt("headline"))}}})
        .table(std::move(lanes))
        .bullets("Cautions", status.at("cautions").list([](const json::Value& caution) {
            return caution.at("message").string();
        }))
        .line(holdsUntil
                  ? fmt::format("Holds until {}, unless new evidence arrives.", times.brief(*holdsUntil))
                  : "Holds until new evidence arrives.");
}

} // namespace

Result<int> answerFromServer(const Call& call, const std::string& server) {
    if (http::originOf(server).empty() || call.has("FILE") || call.format() == Format::Csv)
        return fail(ProblemCode::Usage,
                    "--server takes an HTTP or HTTPS URL, with no FILE, and writes no CSV");
    http::Request request{.url = statusUrlOf(call, server),
                          .authorities = call.text("--ca-file"),
                          .deadline = Deadline(std::chrono::seconds(30)),
                          .maxBytes = limits::fileBytes};
    if (const std::string token = environmentValue("STILLGREEN_TOKEN"); !token.empty()) {
        request.headers.push_back("Authorization: Bearer " + token);
    } else if (const std::optional<own_server::Access> own = own_server::accessTo(server)) {
        request.headers.push_back("Authorization: Bearer " + own->token);
        request.connectTo = own->authority;
    }
    const http::Response response = TRY(http::exchange(request));

    json::Document answer(http::originOf(server));
    const Result<void> parsed = answer.parse(response.body);
    return catching([&] {
        if (response.status != 200 || !parsed) {
            const auto messageIn = [](const json::Value& error) {
                return fmt::format(": {}", error.textAt("message"));
            };
            throw Refusal({.code = response.status == 410 && parsed ? ProblemCode::Pruned : ProblemCode::Io,
                           .message = fmt::format("{} answered {}{}", http::originOf(server), response.status,
                                                  parsed && answer.root().has("error")
                                                      ? *answer.root().maybe("error", messageIn)
                                                      : ", and with no status"),
                           .help = response.status == 401 ? "Set STILLGREEN_TOKEN to its token. One that it "
                                                            "made is in server.token, beside its config.yaml."
                                                          : ""});
        }
        const json::Value status = answer.root();
        return orRefuse(call.answer({[page = remotePage(status, server, call.zone())] { return page; },
                                     [&] { return Json::parse(response.body); }},
                                    exitStatusOf(status.at("standing").choice<Standing>())));
    });
}

} // namespace stillgreen
