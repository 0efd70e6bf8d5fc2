#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/events/event_codec.h"

namespace stillgreen {
namespace {

/// The member of an event's struct that says who made the change, or null if it has none.
template <class Content>
auto* actorIn(Content& content) {
    using Plain = std::remove_const_t<Content>;
    using Name = std::conditional_t<std::is_const_v<Content>, const std::string, std::string>;
    Name* name = nullptr;
    if constexpr (std::same_as<Plain, Approval>) {
        if (content.stage == Approval::Stage::Pending)
            name = &content.askedBy;
        else if (content.stage != Approval::Stage::Used)
            name = &content.by;
    } else if constexpr (std::same_as<Plain, Remark>) {
        name = &content.by;
    } else if constexpr (requires { content.by.name; }) {
        name = &content.by.name;
    }
    return name;
}

template <class Content>
void setActor(Content& content, const std::string& actor) {
    if constexpr (std::same_as<Content, Remark>) {
        const std::string typed = content.name.empty() ? content.by : content.name;
        content.name = typed == actor ? "" : typed;
    }
    if (std::string* name = actorIn(content))
        *name = actor;
}

bool hasActor(const Event& event) {
    return std::ranges::count(codecs::codecOf(event).keys, "by") > 0;
}

} // namespace

void attribute(Event& event, const std::string& actor) {
    if (!hasActor(event))
        return;
    const auto replaceEntry = [&](EntryPointer& entry) {
        entry = entry->visit([&](auto content) {
            setActor(content, actor);
            return entryOf(std::move(content), entry->at);
        });
    };
    std::visit(Overloaded{replaceEntry, [&](auto& content) { setActor(content, actor); }}, event);
}

std::string actorOf(const Event& event) {
    const auto ofContent = [](const auto& content) -> const std::string* { return actorIn(content); };
    const auto* entry = std::get_if<EntryPointer>(&event);
    const std::string* name = entry != nullptr ? (*entry)->visit(ofContent) : std::visit(ofContent, event);
    return name != nullptr ? *name : "";
}

bool mayNameActor(std::string_view line) {
    return contains(line, R"("by":)") || contains(line, R"("askedBy":)");
}

} // namespace stillgreen
