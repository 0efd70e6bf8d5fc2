#include "core/decisions/entries.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <fmt/format.h>

#include <cmath>

namespace stillgreen {
namespace {

Result<void> requireText(std::string_view name, std::string_view text, std::size_t most = limits::textBytes) {
    if (trimmed(text).empty())
        return fail(ProblemCode::Schema, fmt::format("the {} is empty", name),
                    "If it comes from a variable, check that it is set.");
    if (text.size() > most)
        return fail(ProblemCode::Limit,
                    fmt::format("the {} has {} bytes, and the limit is {}", name, text.size(), most));
    if (!isUtf8(text))
        return fail(ProblemCode::Schema, fmt::format("the {} is not UTF-8", name));
    return {};
}

Result<void> requireValid(const Fact& fact) {
    TRY(requireText("subject", fact.subject));
    TRY(requireText("predicate", fact.predicate));
    TRY(requireText("object", fact.object));
    if (std::isnan(fact.confidence) || fact.confidence < 0 || fact.confidence > 1)
        return fail(ProblemCode::Schema,
                    fmt::format("expected a confidence from 0 to 1, found {}", fact.confidence));
    if (fact.id != fact.ownId())
        return fail(ProblemCode::Schema,
                    fmt::format("the fact {} has the id {}, not {}", inQuotes(fact.sentence()), fact.ownId(),
                                inQuotes(fact.id)),
                    "Leave the id out, and it is worked out.");
    return {};
}

Result<void> requireValid(const Decision& decision) {
    TRY(requireText("label", decision.label, limits::labelBytes));
    return requireText("content", decision.content);
}

Result<void> requireValid(const Observation& observation) {
    return requireText("target", observation.definition.target);
}

Result<void> requireValid(const Commit& commit) {
    return requireText("message", commit.message);
}

Result<void> requireValid(const auto& /*other*/) {
    return {};
}

} // namespace

std::string Decision::ownId() const {
    std::string text = fmt::format("{} {}|{} {}", label.size(), label, content.size(), content);
    for (const Premise& premise : premises)
        text += '\n' + premise.stored();
    return shortHash(text);
}

std::string Entry::subject() const {
    return visit(Overloaded{[](const Fact& fact) { return shortHash(fact.subject + '|' + fact.predicate); },
                            [](const Decision& decision) { return decision.label; },
                            [](const Observation& observation) { return observation.id; },
                            [](const Sighting& sighting) { return sighting.observation; },
                            [](const Approval& approval) { return approval.binding; },
                            [](const auto& /*other*/) { return std::string(); }});
}

std::string_view Entry::id() const {
    return visit([](const auto& each) -> std::string_view {
        if constexpr (requires { each.id; })
            return each.id;
        else
            return {};
    });
}

Result<void> requireValid(const Entry& entry) {
    return entry.visit([](const auto& each) { return requireValid(each); });
}

} // namespace stillgreen
