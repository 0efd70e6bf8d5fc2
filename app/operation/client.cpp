#include "app/operation/client.h"

#include <fmt/format.h>

namespace stillgreen {

Result<void> authorise(const Caller& caller, const Operation& operation) {
    const Endpoint& endpoint = operation.endpoint;
    if (!caller.grants || !endpoint.writes() || caller.grants->contains(endpoint.grant))
        return {};
    return fail(
        ProblemCode::Forbidden, fmt::format("{} writes, and this server does not allow that", endpoint.name),
        fmt::format("The user can start it with --allow {}, or --allow-write.", nameOf(endpoint.grant)));
}

Result<Reply> LocalClient::run(const Request& request) const {
    const Operation& operation = *request.operation;
    TRY(authorise(caller_, operation));
    Context context{caller_, request.options, ledger_};
    if (caller_.via == "mcp")
        context.ledger = ledger_.forAgent(std::string(operation.endpoint.name));
    if (findFollower_)
        context.follower = TRY(findFollower_(operation.endpoint.access));
    return TRY(catching([&] { return operation.run.answer(request.arguments, context); }));
}

} // namespace stillgreen
