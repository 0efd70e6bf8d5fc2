#include "app/http/rest.h"

#include "app/api/table.h"
#include "app/operation/protocol.h"
#include "app/remote/ledger_reads.h"
#include "app/remote/remote_ledger.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web {
namespace {

/// Adds an argument from the URL. A value that does not read as its type stays text, which is then refused.
void addFromUrl(Json& arguments, const Operation& operation, const std::string& name,
                const std::string& text) {
    using Type = Argument::Type;
    const auto parameter =
        std::ranges::find(operation.parameters, name, [](const Parameter& each) { return each.json.key; });
    const bool isKnown = parameter != operation.parameters.end();
    const Type type = isKnown ? parameter->argument.type : Type::Text;
    if (isKnown && parameter->repeats())
        arguments[name].push_back(text);
    else if (type == Type::Integer && parseInteger(text))
        arguments.emplace(name, *parseInteger(text));
    else if (type == Type::Flag && (text.empty() || isOneOf(text, "true false 1 0")))
        arguments.emplace(name, !isOneOf(text, "false 0"));
    else
        arguments.emplace(name, text);
}

/// The arguments in the path, or nothing if the path is not this operation's.
std::optional<Json> matchPath(const Operation& operation, std::span<const std::string> path) {
    const std::vector<std::string_view> pattern = split(operation.endpoint.path().substr(1), "/");
    Json arguments = Json::object();
    for (std::size_t index = 0; index < pattern.size() && pattern.size() == path.size(); ++index) {
        if (pattern[index].starts_with('{'))
            addFromUrl(arguments, operation, std::string(pattern[index].substr(1, pattern[index].size() - 2)),
                       path[index]);
        else if (pattern[index] != path[index])
            return std::nullopt;
    }
    return pattern.size() == path.size() ? std::optional(std::move(arguments)) : std::nullopt;
}

Result<Json> performRoute(const Operation& operation, Json fromUrl, const Request& request, Backend& backend,
                          const Caller& caller) {
    if (operation.endpoint.takesBody() && !request.query.empty())
        return fail(ProblemCode::Usage, "this route takes its arguments as a JSON body, and none in the URL");
    for (const auto& [name, text] : request.query)
        addFromUrl(fromUrl, operation, name, text);
    json::Document arguments;
    const bool hasBody = operation.endpoint.takesBody() && !request.body.empty();
    TRY(arguments.parse(hasBody ? request.body : json::compact(fromUrl)));
    if (hasBody && !fromUrl.empty() && arguments.root().is(json::Kind::Object)) {
        // What the path says stands, whatever the body says.
        Json whole = Json::parse(arguments.root().json());
        whole.update(fromUrl);
        TRY(arguments.parse(json::compact(whole)));
    }
    return answerAsJson(operation, arguments.root(), backend, caller);
}

/// Runs the request of a ServerClient.
Result<std::string> answerClient(const std::string& body, Backend& backend, Caller caller) {
    const auto request = TRY(protocol::decodeRequest(body, operations(), backend.defaultOptions()));
    caller.via = request.options.isForModel ? "mcp" : "";
    auto reply = TRY(backend.run(caller, request));
    if (request.options.isForModel && request.options.format == Format::Json)
        reply.report = documentOf(json::compact(TRY(jsonAnswerOf(reply.report, request))));
    return protocol::encode(reply, request.options.format);
}

/// Answers a read of the ledger that a ServerClient hands out. Every role may read.
Result<std::string> answerRead(const std::string& body, Backend& backend, const Caller& caller) {
    const Ledger& ledger = TRY(backend.viewFor(caller))->ledger;
    return answerLedgerRead(ledger, body, caller.isNarrow() ? ledger.identity() : "");
}

} // namespace

Caller callerOf(const Identity& identity, const Backend& backend) {
    Caller caller = backend.callerVia("rest");
    caller.name = identity.name;
    caller.role = identity.role;
    caller.lanes = {identity.lanes, identity.tags};
    if (identity.role)
        caller.grants.reset();
    return caller;
}

Reply answerRest(const Request& request, Backend& backend, const Caller& caller,
                 std::span<const Operation> offered) {
    const std::string path = fmt::format("/{}", fmt::join(request.path, "/"));
    if (request.method == "POST" && (path == protocol::path || path == ledgerReadPath)) {
        Result<std::string> body = unlessExhausted([&] {
            return path == protocol::path ? answerClient(request.body, backend, caller)
                                          : answerRead(request.body, backend, caller);
        });
        return body ? Reply{200, std::move(*body), {{"Content-Type", "application/octet-stream"}}}
                    : Reply::about(body.error());
    }
    std::string methods;
    for (const Operation& operation : offered) {
        std::optional<Json> arguments = matchPath(operation, request.path);
        if (arguments && operation.endpoint.method() == (request.method == "HEAD" ? "GET" : request.method)) {
            const Result<Json> result =
                performRoute(operation, std::move(*arguments), request, backend, caller);
            return result ? Reply::of(*result) : Reply::about(result.error());
        }
        if (arguments)
            methods.append(methods.empty() ? "" : ", ").append(operation.endpoint.method());
    }
    return methods.empty() ? noSuchRoute() : notAllowed(request, std::move(methods));
}

Reply noSuchRoute() {
    return Reply::about({.code = ProblemCode::NotFound,
                         .message = "there is no such route",
                         .help = "/openapi.json lists them."});
}

Reply notAllowed(const Request& request, std::string methods) {
    Reply reply = Reply::about(
        {.message = fmt::format("this route takes {}, not {}", methods, inQuotes(request.method))}, 405);
    reply.headers["Allow"] = std::move(methods);
    return reply;
}

} // namespace stillgreen::web
