#include "core/events/event_kinds.h"

#include "core/base/text.h"
#include "core/events/event_codec.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

using codecs::Codec;
using codecs::codecOf;

struct Table {
    std::vector<Codec> codecs = codecs::ofAllKinds();
    std::vector<KindRules> rules;
    std::vector<std::string_view> names;

    Table() {
        for (const Codec& codec : codecs) {
            rules.push_back(codec.rules);
            names.push_back(codec.rules.name);
        }
    }
};

const Table& table() {
    // Never destroyed, since a thread may still be reading events while the program exits.
    static const auto* const all = new Table;
    return *all;
}

} // namespace

const Codec& codecs::codecOf(const Event& event) {
    return *std::ranges::find_if(table().codecs,
                                 [&](const Codec& codec) { return codec.holds(event, codec.rules.kind); });
}

std::span<const KindRules> eventKinds() {
    return table().rules;
}

const KindRules& rulesOf(EventKind kind) {
    return *std::ranges::find(table().rules, kind, &KindRules::kind);
}

EventKind kindOf(const Event& event) {
    return codecOf(event).rules.kind;
}

Instant instantOf(const Event& event) {
    return codecOf(event).at(event);
}

std::string subjectOf(const Event& event) {
    return codecOf(event).subject(event);
}

Event readEvent(const json::Value& value, Instant now) {
    const json::Value type = value.at("type");
    const Codec& codec =
        table().codecs[type.orRefuse(positionAmong(table().names, asciiLower(trimmed(type.textOrEmpty()))))];
    value.allowKeys(codec.keys);
    return codec.read(value, now);
}

std::string eventLine(const Event& event) {
    constexpr std::size_t typicalBytes = 160;
    const Codec& codec = codecOf(event);
    std::string line;
    line.reserve(typicalBytes);
    line.append(R"({"type":")").append(codec.rules.name) += '"';
    codec.write(event, line);
    line += '}';
    return line;
}

void redact(Event& event) {
    codecOf(event).redact(event);
}

Result<void> requirePlausible(const Event& event, Instant now) {
    const Codec& codec = codecOf(event);
    TRY(codec.check(event));
    if (const Instant at = codec.at(event); at > now + clockTolerance)
        return fail(
            ProblemCode::FutureEvent,
            fmt::format("this {} event is dated {}, over five minutes ahead of the clock, which says {}",
                        codec.rules.name, formatInstant(at), formatInstant(now)),
            "Check the time's zone, and the clock of the machine that wrote it.");
    return {};
}

} // namespace stillgreen
