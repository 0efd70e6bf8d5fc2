#include "app/http/rest.h"

#include "app/api/table.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web {
namespace {

/// What does not read as its type stays text, for the operation to refuse.
void addFromUrl(Json& arguments, const Operation& operation, const std::string& name,
                const std::string& text) {
    using Type = JsonForm::Type;
    const auto parameter =
        std::ranges::find(operation.parameters, name, [](const Parameter& each) { return each.json.key; });
    const Type type = parameter != operation.parameters.end() ? parameter->json.type : Type::Text;
    if (type == Type::Texts)
        arguments[name].push_back(text);
    else if (type == Type::Integer && parseInteger(text))
        arguments.emplace(name, *parseInteger(text));
    else if (type == Type::Flag && (text.empty() || isOneOf(text, "true false 1 0")))
        arguments.emplace(name, !isOneOf(text, "false 0"));
    else
        arguments.emplace(name, text);
}

/// The arguments that the path holds, if it is this operation's.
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

Result<Json> performRoute(const Operation& operation, Json fromUrl, const Request& request,
                          Backend& backend) {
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
    return perform(operation, backend, arguments.root(), "rest");
}

} // namespace

Reply answerRest(const Request& request, Backend& backend, std::span<const Operation> offered,
                 bool mayWrite) {
    std::string methods;
    for (const Operation& operation : offered) {
        std::optional<Json> arguments = matchPath(operation, request.path);
        if (arguments && operation.endpoint.method() == (request.method == "HEAD" ? "GET" : request.method)) {
            if (!mayWrite && operation.endpoint.writes())
                return Reply::about({.code = ProblemCode::Forbidden, .message = "this token can only read"});
            const Result<Json> result = performRoute(operation, std::move(*arguments), request, backend);
            return result ? Reply::of(*result) : Reply::about(result.error());
        }
        if (arguments)
            methods.append(methods.empty() ? "" : ", ").append(operation.endpoint.method());
    }
    return methods.empty() ? Reply::about({.code = ProblemCode::NotFound,
                                           .message = "there is no such route",
                                           .help = "/openapi.json lists them."})
                           : notAllowed(request, std::move(methods));
}

Reply notAllowed(const Request& request, std::string methods) {
    Reply reply = Reply::about(
        {.message = fmt::format("this route takes {}, not {}", methods, inQuotes(request.method))}, 405);
    reply.headers["Allow"] = std::move(methods);
    return reply;
}

} // namespace stillgreen::web
