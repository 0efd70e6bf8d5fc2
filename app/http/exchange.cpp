#include "app/http/exchange.h"

#include "app/http/pages/html.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/net/url.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web {
namespace {

unsigned statusFor(ProblemCode code) {
    switch (code) {
    case ProblemCode::Forbidden: return 403;
    case ProblemCode::NotFound:
    case ProblemCode::UnknownLane:
    case ProblemCode::MissingRecord: return 404;
    case ProblemCode::DuplicateId:
    case ProblemCode::NothingFound:
    case ProblemCode::PremiseNotCurrent: return 409;
    case ProblemCode::Pruned: return 410;
    case ProblemCode::Limit: return 413;
    case ProblemCode::Io:
    case ProblemCode::Probe: return 502;
    case ProblemCode::NoLedger:
    case ProblemCode::Storage:
    case ProblemCode::UnsupportedVersion: return 503;
    default: return 400;
    }
}

} // namespace

std::string Request::header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
}

std::string Request::parameter(const std::string& name) const {
    return query.contains(name) ? query.find(name)->second : "";
}

std::map<std::string, std::string> Request::form() const {
    std::string text = body;
    std::ranges::replace(text, '+', ' ');
    std::map<std::string, std::string> fields;
    for (const std::string_view field : split(text, "&"))
        if (const std::size_t equals = field.find('='); equals != std::string_view::npos)
            fields.emplace(field.substr(0, equals),
                           repairUtf8(http::percentDecoded(field.substr(equals + 1))));
    return fields;
}

Reply Reply::of(const Json& value, unsigned status) {
    return {status, json::pretty(value), {{"Content-Type", "application/json"}}};
}

Reply Reply::about(const Problem& problem, std::optional<unsigned> status) {
    Reply reply = of(Json{{"error", toJson(problem)}},
                     status.value_or(problem.isShortage ? 503 : statusFor(problem.code)));
    reply.problem = problem;
    return reply;
}

Reply Reply::page(std::string html, unsigned status) {
    Reply reply{status,
                std::move(html),
                {{"Content-Type", "text/html; charset=utf-8"},
                 {"Referrer-Policy", "same-origin"},
                 {"Content-Security-Policy", pagePolicy()}}};
    // With the Basic scheme, a browser would show its own dialog in place of the sign-in form.
    if (status == 401)
        reply.headers["WWW-Authenticate"] = "Bearer";
    return reply;
}

Reply Reply::redirect(std::string location) {
    Reply reply{303};
    reply.headers["Location"] = std::move(location);
    return reply;
}

} // namespace stillgreen::web
