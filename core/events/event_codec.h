#pragma once

#include "core/decisions/entries.h"
#include "core/events/event_kinds.h"
#include "core/events/fields.h"

/// Turns the definition of a kind of event into the functions that read, write and check it.
namespace stillgreen::codecs {

/// The definition of one kind of event, in terms of the struct that holds it.
template <class Content>
struct Row {
    KindRules rules;
    Visibility visibility = Visibility::None;
    /// `subject` and `at` give the columns by which a ledger finds the event. `subject` may be unset.
    std::function<std::string(const Content&)> subject;
    std::function<Instant(const Content&)> at;
    fields::Fields<Content> fields;
    /// Optional hooks. `complete` runs after the fields are read, and `check` before the event is stored.
    void (*complete)(Content&, const json::Value& object, Instant now) = nullptr;
    Result<void> (*check)(const Content&) = nullptr;
};

template <class Content>
concept ServesSeveralKinds =
    std::same_as<Content, Mark> || std::same_as<Content, Remark> || std::same_as<Content, IssuedSecret>;

/// A Row with its struct's type erased, so that its functions take any Event.
struct Codec {
    KindRules rules;
    std::vector<std::string_view> keys;
    bool (*holds)(const Event&, EventKind) = nullptr;
    std::function<std::string(const Event&)> subject;
    std::function<Instant(const Event&)> at;
    std::function<Event(const json::Value& object, Instant now)> read;
    std::function<void(const Event&, std::string& line)> write;
    std::function<void(Event&)> redact;
    std::function<Result<void>(const Event&)> check;
};

template <class Content>
Codec kind(const Row<Content>& row) {
    const fields::Field<Content> all = fields::together(row.fields);
    const auto of = [](const Event& event) -> const Content& { return std::get<Content>(event); };
    Codec codec{row.rules, all.keys};
    codec.keys.insert(codec.keys.begin(), "type");
    codec.rules.visibility = row.visibility;
    codec.rules.isAboutLane = requires(Content content) {
        content.lane;
    };
    codec.holds = [](const Event& event, [[maybe_unused]] EventKind wanted) {
        const auto* content = std::get_if<Content>(&event);
        if constexpr (ServesSeveralKinds<Content>)
            return content != nullptr && content->kind == wanted;
        else
            return content != nullptr;
    };
    codec.subject = [of, subject = row.subject](const Event& event) {
        return subject ? subject(of(event)) : "";
    };
    codec.at = [of, at = row.at](const Event& event) { return at(of(event)); };
    const EventKind which = row.rules.kind;
    codec.read = [=, complete = row.complete](const json::Value& object, Instant now) {
        Event event(std::in_place_type<Content>);
        auto& content = std::get<Content>(event);
        if constexpr (ServesSeveralKinds<Content>)
            content.kind = which;
        all.read(content, object);
        if (complete != nullptr)
            complete(content, object, now);
        return event;
    };
    codec.write = [of, all](const Event& event, std::string& line) { all.write(of(event), line); };
    codec.redact = [all](Event& event) { all.redact(std::get<Content>(event)); };
    codec.check = [of, check = row.check](const Event& event) {
        return check != nullptr ? check(of(event)) : Result<void>();
    };
    return codec;
}

/// Defines a kind of entry (a fact, a decision and so on). Its JSON has `at` as the first field.
template <class Content>
Codec entryKind(EventKind which, std::string_view name, const fields::Fields<Content>& members) {
    const fields::Field<Content> all = fields::together(members);
    const auto of = [](const Event& event) -> const Entry& { return *std::get<EntryPointer>(event); };
    Codec codec{{which, name, Scope::Entries}, all.keys};
    codec.keys.insert(codec.keys.begin(), {"type", "at"});
    codec.holds = [](const Event& event, EventKind /*wanted*/) {
        const auto* entry = std::get_if<EntryPointer>(&event);
        return entry != nullptr && (*entry)->as<Content>() != nullptr;
    };
    codec.subject = [of](const Event& event) { return of(event).subject(); };
    codec.at = [of](const Event& event) { return of(event).at; };
    codec.read = [all](const json::Value& object, Instant /*now*/) -> Event {
        const Instant at = object.at("at").instant();
        Content content;
        all.read(content, object);
        if constexpr (requires { content.ownId(); })
            if (content.id.empty())
                content.id = content.ownId();
        return entryOf(std::move(content), at);
    };
    codec.write = [of, all](const Event& event, std::string& line) {
        fields::write(fields::withKey(line, "at"), of(event).at);
        all.write(*of(event).template as<Content>(), line);
    };
    codec.redact = [](Event& /*event*/) {};
    codec.check = [of](const Event& event) { return requireValid(of(event)); };
    return codec;
}

/// Builds the codec of every kind, from the rows of event_table.cpp.
[[nodiscard]] std::vector<Codec> ofAllKinds();

[[nodiscard]] const Codec& codecOf(const Event& event);

} // namespace stillgreen::codecs
