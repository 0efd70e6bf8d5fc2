#include "app/api/table.h"

#include "app/dashboards/operations.h"
#include "app/decisions/operations.h"
#include "app/discovery/operations.h"
#include "app/doctor/operations.h"
#include "app/hook/operations.h"
#include "app/incidents/operations.h"
#include "app/lanes/operations.h"
#include "app/notify/operations.h"
#include "app/operation/client_operations.h"
#include "app/operation/json_arguments.h"
#include "app/records/operations.h"
#include "app/runner/operations.h"
#include "app/sources/operations.h"
#include "app/storage/operations.h"
#include "app/team/operations.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

/// Keeps the first `most` of a list. The cautions about lanes go with it, being about as many.
void shorten(Json& answer, std::string_view list, std::int64_t most) {
    for (const std::string& key : {std::string(list), std::string("cautions")}) {
        if (const auto size = answer.contains(key) ? std::ssize(answer[key]) : 0; size > most) {
            answer[key].erase(answer[key].begin() + most, answer[key].end());
            answer["omitted"]['/' + key] = size - most;
        }
    }
}

} // namespace

std::span<const Operation> operations() {
    static const Operations table = [] {
        Operations all;
        for (const auto feature :
             {statusOperations,   dashboardOperations, runnerOperations,    laneOperations,
              undoOperations,     fleetOperations,     incidentOperations,  notifyOperations,
              snapshotOperations, recordOperations,    entryOperations,     checkOperations,
              hookOperations,     sourceOperations,    discoveryOperations, pollingOperations,
              storageOperations,  doctorOperations,    keyOperations,       tokenOperations,
              loginOperations,    clientOperations})
            std::ranges::move(feature(), std::back_inserter(all));
        return all;
    }();
    return table;
}

std::span<const Operation> servedOperations() {
    static const Operations table = [] {
        Operations served;
        std::ranges::copy_if(operations(), std::back_inserter(served),
                             [](const Operation& each) { return !each.endpoint.route.empty(); });
        for (Operation& operation : served)
            std::erase_if(operation.parameters, [](const Parameter& each) { return each.json.key.empty(); });
        std::ranges::stable_partition(served, [](const Operation& each) { return !each.endpoint.writes(); });
        return served;
    }();
    return table;
}

Result<Json> jsonAnswerOf(const Report& report, const Request& request) {
    const Endpoint& endpoint = request.operation->endpoint;
    const std::optional<std::int64_t> limit = request.options.limit;
    if (report.document) {
        std::string text;
        TRY(report.document([&](std::string_view part) { text += part; }));
        return Json::parse(text);
    }
    Json answer = report.json();
    if (limit)
        shorten(answer, endpoint.list, std::max<std::int64_t>(*limit, 1));
    if (endpoint.isTool) {
        answer.emplace("asOf", toJson(report.asOf.value_or(clockNow())));
        answer.emplace("holdsUntil", toJson(unlessNever(report.holdsUntil)));
    }
    return answer;
}

Result<Json> answerAsJson(const Operation& operation, const json::Value& arguments, Backend& backend,
                          const Caller& caller) {
    // A caller whom no arguments could help is told so before the arguments are checked.
    if (operation.reach.permissionFor == nullptr || !caller.role)
        TRY(authorise(caller, Request::blank(operation)));
    Options options = backend.defaultOptions();
    options.isForModel = caller.via == "mcp";
    if (!operation.endpoint.writes())
        options.asOf = backend.settings().asOf;
    const Request request = TRY(requestFrom(operation, arguments, std::move(options)));
    return unlessExhausted([&] {
        return backend.run(caller, request).and_then([&](const Reply& reply) {
            return jsonAnswerOf(reply.report, request);
        });
    });
}

} // namespace stillgreen
