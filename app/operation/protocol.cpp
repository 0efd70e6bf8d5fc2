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

/// The options that a server is sent. The rest concern only the client.
Parameters sentOptions() {
    return {{&Options::asOf, "asOf"},
            {zoneOption().argument, "zone"},
            {&Options::localZone, "localZone"},
            {&Options::server, "server"},
            {&Options::format, "format"},
            {&Options::isOnTerminal, "isOnTerminal"},
            {&Options::isForModel, "isForModel"}};
}

Json requestJson(Request request) {
    Json body{{"revision", revision}, {"version", version()}, {"operation", request.operation->id()}};
    for (const Parameter& option : sentOptions())
        if (Json value = option.argument.jsonIn(request); !value.is_null())
            body[std::string(option.name)] = std::move(value);
    body["arguments"] = argumentsOf(std::move(request));
    return body;
}

Problem versionProblem(const Value& request) {
    return {.code = ProblemCode::UnsupportedVersion,
            .message = fmt::format("the server runs Stillgreen {}, and cannot answer this request of {}",
                                   version(), request.textAt("version")),
            .help = "Install the same release on both."};
}

Request readRequest(const Value& root, std::span<const Operation> offered, Options defaults) {
    const auto operation = std::ranges::find(offered, root.textAt("operation"), &Operation::id);
    if (root.at("revision").integer() != revision || operation == offered.end())
        throw Refusal(versionProblem(root));
    Request sent{.options = std::move(defaults)};
    sent.options.reading.zone.reset();
    for (const Parameter& option : sentOptions())
        if (const std::optional<Value> value = root.find(option.name))
            option.argument.read(sent, *value);
    const Options& options = sent.options;
    if (options.format > Format::Json && std::ranges::count(operation->extraFormats, options.format) == 0)
        root.at("format").refuse("this operation does not write that format");
    if (operation->usesClock && options.asOf)
        root.at("asOf").refuse("this operation goes by the clock");
    Result<Request> request = sentRequestFrom(*operation, root.at("arguments"), options);
    if (!request && request.error().code == ProblemCode::UnsupportedVersion)
        request.error().details.push_back(versionProblem(root));
    return orRefuse(std::move(request));
}

} // namespace

Result<std::string> encode(const Request& request) {
    Request sent = request;
    // A machine whose zone cannot be told leaves a schedule that names none to be refused by that name.
    if (sent.options.localZone == "local")
        sent.options.localZone =
            Zone::local().map([](const Zone& zone) { return zone.name(); }).value_or("this machine's zone");
    return json::compact(requestJson(std::move(sent)));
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
    if (reply.undo)
        head["undo"] = requestJson(*reply.undo);
    const bool isPage = isShownAsPage(report, format);
    if (isPage)
        head["page"] = toJson(report.page());
    std::string body = json::compact(head) + '\n';
    if (!isPage)
        TRY(writeReport(report, format, [&](std::string_view part) { body += part; }));
    return body;
}

Result<Reply> decodeReply(const std::string& body, std::span<const Operation> known) {
    const std::size_t headEnd = body.find('\n');
    json::Document document;
    TRY(document.parsePart(std::string_view(body).substr(0, headEnd)));
    return catching([&] {
        const Value head = document.root();
        Reply reply{documentOf(body.substr(headEnd + 1)), static_cast<int>(head.at("exitStatus").integer()),
                    head.at("notes").list(&Value::string)};
        if (head.has("undo"))
            reply.undo = readRequest(head.at("undo"), known, {});
        if (head.has("page"))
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
