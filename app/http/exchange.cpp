#include "app/http/exchange.h"

#include <nlohmann/json.hpp>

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

Reply Reply::of(const Json& value, unsigned status) {
    return {status, json::pretty(value), {{"Content-Type", "application/json"}}};
}

Reply Reply::about(const Problem& problem, std::optional<unsigned> status) {
    return of(Json{{"error", toJson(problem)}},
              status.value_or(problem.isShortage ? 503 : statusFor(problem.code)));
}

} // namespace stillgreen::web
