#pragma once

#include "app/operation/operation.h"

/// The operations that a ServerClient asks for by itself.
namespace stillgreen {

/// Tells callers their name and what they may do.
struct WhoAmI {
    static Operation operation();
};

/// Stores events that a client has made from its own files, as `import`, `apply` and `ingest` do. It takes
/// only events about lanes, runs, dashboards and records, and stores the caller as their author.
struct AppendEvents {
    std::vector<Event> events;

    static Operation operation();
};

[[nodiscard]] Operations clientOperations();

/// These read the JSON of the two replies. They throw a Refusal.
[[nodiscard]] Caller readCaller(const json::Value& reply);
[[nodiscard]] Appended readAppended(const json::Value& reply);

/// Words to follow "You are", as `ana, with the role operator for all lanes`.
[[nodiscard]] std::string callerInWords(const Caller& caller);
/// The scope in words, as `the lanes tagged etl` or `all lanes`.
[[nodiscard]] std::string scopeInWords(const LaneScope& scope);

} // namespace stillgreen
