#include "app/operation/protocol.h"

#include "app/operation/common_parameters.h"
#include "app/operation/json_arguments.h"
#include "app/present/page_json.h"
#include "core/base/version.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::protocol {
namespace {

using json::Value;

/// Raise this when a client and a server of different releases would misunderstand each other.
constexpr int revision = 1;

Problem readProblem(const Value& error) {
    Problem problem{fromName<ProblemCode>(error.textAt("code")).value_or(ProblemCode::Io),
                    error.at("message").string()};
    problem.help = error.textAt("help");
    const Value where = error.at("where");
    problem.where.file = where.textAt("file");
    problem.where.line = where.maybe("line", &Value::integer).value_or(0);
    problem.where.column = where.maybe("column", &Value::integer).value_or(0);
    problem.where.path = where.textAt("path");
    if (error.has("details"))
        problem.details = error.at("details").list(readProblem);
    return problem;
}

Request readRequest(const Value& root, std::span<const Operation> offered, Options options) {
    const auto operation = std::ranges::find(offered, root.textAt("operation"),
                                             [](const Operation& each) { return each.endpoint.name; });
    if (root.at("revision").integer() != revision || operation == offered.end())
        throw Refusal(
            {.code = ProblemCode::UnsupportedVersion,
             .message = fmt::format("the server runs Stillgreen {}, and cannot answer this request of {}",
                                    version(), root.textAt("version")),
             .help = "Install the same release on both."});
    options.format = root.at("format").choice<Format>();
    if (options.format > Format::Json && std::ranges::count(operation->extraFormats, options.format) == 0)
        root.at("format").refuse("this operation does not write that format");
    options.isOnTerminal = root.flagAt("isOnTerminal");
    options.reading.zone =
        root.maybe("zone", [](const Value& name) { return name.orRefuse(Zone::named(name.text())); });
    return orRefuse(requestFrom(*operation, root.at("arguments"), std::move(options)));
}

} // namespace

Result<std::string> encode(const Request& request) {
    const Options& options = request.options;
    Json body{{"revision", revision},
              {"version", version()},
              {"operation", request.operation->endpoint.name},
              {"format", nameOf(options.format)},
              {"isOnTerminal", options.isOnTerminal},
              {"zone", options.reading.zone ? Json(options.zone().name()) : Json()}};
    body["arguments"] = TRY(argumentsOf(request));
    return json::compact(body);
}

Result<Request> decodeRequest(const std::string& body, std::span<const Operation> offered, Options defaults) {
    json::Document document;
    TRY(document.parse(body));
    return catching([&] { return readRequest(document.root(), offered, std::move(defaults)); });
}

Result<std::string> encode(const Reply& reply, Format format) {
    const Report& report = reply.report;
    if (!report.document && !report.page && format != Format::Json)
        return fail(ProblemCode::Usage, "this operation writes only JSON");
    Json head{{"exitStatus", reply.exitStatus}, {"notes", reply.notes}};
    const bool isPage = isShownAsPage(report, format);
    if (isPage)
        head["page"] = toJson(report.page());
    std::string body = json::compact(head) + '\n';
    if (!isPage)
        TRY(writeReport(report, format, [&](std::string_view part) { body += part; }));
    return body;
}

Result<Reply> decodeReply(std::string_view body, Format format) {
    const std::size_t headEnd = body.find('\n');
    json::Document document;
    TRY(document.parsePart(body.substr(0, headEnd)));
    return catching([&] {
        const Value head = document.root();
        Reply reply{documentOf(std::string(body.substr(headEnd + 1))),
                    static_cast<int>(head.at("exitStatus").integer()), head.at("notes").list(&Value::string)};
        if (format == Format::Text && head.has("page"))
            reply.report = {[page = readReportPage(head.at("page"))] { return page; }};
        return reply;
    });
}

std::optional<Problem> decodeProblem(const std::string& body) {
    json::Document document;
    const Result<Problem> problem = document.parse(body).and_then([&] {
        const Value root = document.root();
        return catching([&] { return readProblem(root.at("error")); });
    });
    return problem ? std::optional(*problem) : std::nullopt;
}

} // namespace stillgreen::protocol
