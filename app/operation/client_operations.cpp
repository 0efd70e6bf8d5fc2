#include "app/operation/client_operations.h"

#include "core/base/transformed.h"
#include "core/base/version.h"
#include "core/json/array.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

std::vector<std::string> grantNames(const std::set<Grant>& grants) {
    std::vector<std::string> names;
    for (const Grant grant : grants)
        names.emplace_back(nameOf(grant));
    return names;
}

Result<Caller> whoIsAsking(const WhoAmI& /*request*/, const Context& context) {
    return context.caller;
}

Reply showCaller(const Caller& caller) {
    return {{[&] { return Page().line("You are " + callerInWords(caller) + '.'); },
             [&]() -> Json {
                 return {{"name", textOrNull(caller.name)},
                         {"role", caller.role ? Json(nameOf(*caller.role)) : Json()},
                         {"lanes", caller.lanes.lanes},
                         {"tags", caller.lanes.tags},
                         {"grants", caller.grants ? Json(grantNames(*caller.grants)) : Json()},
                         {"version", version()}};
             }}};
}

/// The grant for storing an event of this kind through a server. Empty for a kind that only Stillgreen may
/// write, such as an approval, an audit entry, an outage or a message.
std::optional<Grant> grantToStore(EventKind kind) {
    switch (kind) {
    case EventKind::Run:
    case EventKind::Log:
    case EventKind::Dashboard: return Grant::Runs;
    case EventKind::Ack:
    case EventKind::Note: return Grant::Acks;
    case EventKind::Lane:
    case EventKind::Set:
    case EventKind::Pause:
    case EventKind::Resume:
    case EventKind::Retire:
    case EventKind::Rename:
    case EventKind::Undo:
    case EventKind::Seen:
    case EventKind::Gone:
    case EventKind::Lost:
    case EventKind::Alias:
    case EventKind::Listing:
    case EventKind::Doubt:
    case EventKind::Due:
    case EventKind::Incomplete:
    case EventKind::Holidays:
    case EventKind::Record: return Grant::Lanes;
    default: return std::nullopt;
    }
}

Permission permissionToAppend(const std::any& arguments) {
    std::set<Grant> grants;
    for (const Event& event : std::any_cast<const AppendEvents&>(arguments).events)
        grants.insert(grantToStore(kindOf(event)).value_or(Grant::Lanes));
    return {Role::Editor, grants};
}

/// Refuses what an import learns that bears on every lane. To leave it out could turn a lane falsely green.
Result<void> requireAboutOwnLane(const Event& event) {
    if (const auto* alias = std::get_if<Alias>(&event))
        return fail(ProblemCode::Forbidden,
                    fmt::format("a token that is narrowed to some lanes cannot link the lane {} to a job of "
                                "another system, so nothing was stored",
                                inQuotes(alias->lane)),
                    "Import these files once with an editor's token for all lanes. This one can then import "
                    "the same jobs.");
    if (const auto* list = std::get_if<HolidayList>(&event))
        return fail(
            ProblemCode::Forbidden,
            fmt::format("a token that is narrowed to some lanes cannot change the holidays {}, so nothing "
                        "was stored",
                        inQuotes(list->name)),
            "Any lane may use that list. Apply it with an editor's token for all lanes.");
    if (kindOf(event) == EventKind::Incomplete)
        return fail(
            ProblemCode::Forbidden,
            "a token that is narrowed to some lanes cannot import an incomplete file, so nothing was stored",
            "What the file lacks could be about any lane. Mend it, or use an editor's token for all lanes.");
    return {};
}

Result<Appended> appendForNarrowToken(std::vector<Event> events, const Context& context) {
    for (const Event& event : events)
        TRY(requireAboutOwnLane(event));
    // A listing only lets a later import take a job's absence for evidence. Without it, that job is
    // unobserved.
    const std::size_t listings =
        std::erase_if(events, [](const Event& event) { return kindOf(event) == EventKind::Listing; });
    Appended appended = TRY(context.ledger.append(std::move(events), context.now()));
    appended.known += listings;
    return appended;
}

Result<Appended> appendSentEvents(const AppendEvents& request, const Context& context) {
    for (const Event& event : request.events)
        if (!grantToStore(kindOf(event)))
            return fail(ProblemCode::Forbidden,
                        fmt::format("a server takes no event of the type {}, so nothing was stored",
                                    inQuotes(rulesOf(kindOf(event)).name)),
                        "Leave those events out, or import the file on the server's own machine.");
    std::vector<Event> events = request.events;
    for (Event& event : events)
        if (auto* remark = std::get_if<Remark>(&event))
            remark->isSignedIn = context.caller.role.has_value();
    if (context.caller.isNarrow())
        return appendForNarrowToken(std::move(events), context);
    return context.ledger.append(std::move(events), context.now());
}

Reply showAppended(const Appended& appended) {
    return {{.json = [&]() -> Json {
        return {{"stored", appended.stored},
                {"known", appended.known},
                {"undeclaredLanes", appended.undeclaredLanes}};
    }}};
}

/// This precedes the line of a declaration whose input gave no time. The ledger stores such a one only if it
/// changes something, and the line alone does not tell it from a dated one.
constexpr std::string_view undatedPrefix = "undated ";

Result<void> addSentEvent(Request& request, const std::string& line) {
    const bool isUndated = line.starts_with(undatedPrefix);
    json::Document document;
    TRY(document.parsePart(std::string_view(line).substr(isUndated ? undatedPrefix.size() : 0)));
    Event event = TRY(catching([&] { return readEvent(document.root(), request.options.now()); }));
    if (auto* declaration = std::get_if<Declaration>(&event); declaration != nullptr && isUndated)
        declaration->dated = false;
    request.as<AppendEvents>().events.push_back(std::move(event));
    return {};
}

std::vector<std::string> sentEventLines(Request& request) {
    return transformed(request.as<AppendEvents>().events, [](const Event& event) {
        const auto* declaration = std::get_if<Declaration>(&event);
        const bool isUndated = declaration != nullptr && !declaration->dated;
        return std::string(isUndated ? undatedPrefix : "") + eventLine(event);
    });
}

} // namespace

Operation WhoAmI::operation() {
    return {.name = "whoami",
            .summary = "Say under which name your changes are stored, and what you may do.",
            .example = "stillgreen whoami",
            .run = answeredBy(whoIsAsking, showCaller),
            .reach = onServer(Role::Viewer),
            .endpoint = {"get_caller", "GET /v1/whoami", Endpoint::Access::Lanes,
                         "The name, the role and the lanes of the token that asks.", false}};
}

Operation AppendEvents::operation() {
    return {.parameters = {{.argument = Argument::parsedBy(addSentEvent, sentEventLines, true),
                            .json = {"events"}}},
            .run = answeredBy(appendSentEvents, showAppended),
            .reach = {Place::Server, Role::Editor, permissionToAppend},
            .endpoint = {.name = "append_events", .access = Endpoint::Access::Writes}};
}

Operations clientOperations() {
    return {WhoAmI::operation(), AppendEvents::operation()};
}

Caller readCaller(const json::Value& reply) {
    Caller caller{.name = std::string(reply.textAt("name")),
                  .role = reply.maybe("role", &json::Value::choice<Role>)};
    caller.lanes = {reply.at("lanes").list(&json::Value::string),
                    reply.at("tags").list(&json::Value::string)};
    caller.grants = reply.maybe("grants", [](const json::Value& names) {
        const std::vector<Grant> grants = names.list(&json::Value::choice<Grant>);
        return std::set(grants.begin(), grants.end());
    });
    return caller;
}

Appended readAppended(const json::Value& reply) {
    return {static_cast<std::size_t>(reply.at("stored").integer()),
            static_cast<std::size_t>(reply.at("known").integer()),
            reply.at("undeclaredLanes").list(&json::Value::string)};
}

std::string scopeInWords(const LaneScope& scope) {
    std::vector<std::string> parts;
    if (!scope.lanes.empty())
        parts.push_back("the lanes " + listed(scope.lanes));
    if (!scope.tags.empty())
        parts.push_back("the lanes tagged " + listed(scope.tags, "or"));
    return parts.empty() ? "all lanes" : fmt::to_string(fmt::join(parts, ", and "));
}

std::string callerInWords(const Caller& caller) {
    const std::string name = caller.name.empty() ? "not signed in" : caller.name;
    if (caller.role)
        return fmt::format("{}, with the role {} for {}", name, nameOf(*caller.role),
                           scopeInWords(caller.lanes));
    if (!caller.grants)
        return name + ", with direct access to the ledger";
    if (caller.grants->empty())
        return name + ", and may only read";
    return fmt::format("{}, and may write {}", name, listed(grantNames(*caller.grants)));
}

} // namespace stillgreen
