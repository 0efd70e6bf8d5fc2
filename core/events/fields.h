#pragma once

#include "core/base/actor.h"
#include "core/base/redaction.h"
#include "core/decisions/premise.h"
#include "core/events/metrics.h"
#include "core/events/probe_json.h"
#include "core/evidence/verdict.h"
#include "core/time/cron.h"
#include "core/time/duration.h"
#include "core/time/holidays.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <functional>

/// Describes the members of an event once, for both reading and writing. Lines are written straight
/// to text, since building a tree for each event would be most of the cost of a large import.
namespace stillgreen::fields {

template <class Member, template <class...> class Template>
inline constexpr bool isA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;

/// The enums that people type by hand. They are read in any case, and with spaces around them.
template <class Enum>
concept TypedByHand = std::same_as<Enum, Outcome> || std::same_as<Enum, Verdict> ||
    std::same_as<Enum, CronDialect> || std::same_as<Enum, OnHoliday>;

/// Converts a JSON value to a `Member`. Throws a Refusal if it has the wrong type or form.
template <class Member>
Member read(const json::Value& value) {
    if constexpr (isA<Member, std::optional>)
        return read<typename Member::value_type>(value);
    else if constexpr (isA<Member, std::vector>)
        return value.list(read<typename Member::value_type>);
    else if constexpr (TypedByHand<Member>)
        return value.looseChoice<Member>();
    else if constexpr (Named<Member>)
        return value.choice<Member>();
    else if constexpr (std::same_as<Member, std::string>)
        return std::string(value.textOrEmpty());
    else if constexpr (std::same_as<Member, Instant>)
        return value.instant();
    else if constexpr (std::same_as<Member, Duration>)
        return value.duration();
    else if constexpr (std::same_as<Member, Day>)
        return value.orRefuse(parseDay(value.text()));
    else if constexpr (std::same_as<Member, bool>)
        return value.boolean();
    else if constexpr (std::same_as<Member, double>)
        return value.number();
    else if constexpr (std::same_as<Member, ProbeDefinition>)
        return readProbeDefinition(value);
    else
        return value.integer();
}

template <>
inline Metrics read<Metrics>(const json::Value& value) {
    Metrics metrics;
    value.forEachMember(
        [&](std::string_view name, const json::Value& number) { metrics.emplace(name, number.number()); });
    if (metrics.size() > maxMetricsOfRun)
        value.refuse({ProblemCode::Limit, fmt::format("a run can have at most {} metrics", maxMetricsOfRun)});
    return metrics;
}

template <>
inline Premise read<Premise>(const json::Value& value) {
    Premise premise = Premise::fromStored(value.text());
    if (premise.kind == PremiseKind::Unknown)
        value.refuse("expected a premise such as fact:ID or lane:ID, found " + inQuotes(value.text()));
    return premise;
}

/// Like `read`, but refuses an empty string.
template <class Member>
Member readNonEmpty(const json::Value& value) {
    if constexpr (std::same_as<Member, std::string>)
        return value.string();
    else
        return read<Member>(value);
}

template <class Member>
void write(std::string& line, const Member& member) {
    if constexpr (isA<Member, std::optional>) {
        write(line, *member);
    } else if constexpr (isA<Member, std::vector>) {
        line += '[';
        for (const auto& item : member)
            write(line.append(&item == member.data() ? "" : ","), item);
        line += ']';
    } else if constexpr (std::same_as<Member, Metrics>) {
        line += '{';
        for (const auto& [name, value] : member) {
            json::appendQuoted(line.append(line.ends_with('{') ? "" : ","), name);
            line += fmt::format(":{}", value);
        }
        line += '}';
    } else if constexpr (Named<Member>) {
        json::appendQuoted(line, nameOf(member));
    } else if constexpr (std::same_as<Member, std::string>) {
        json::appendQuoted(line, member);
    } else if constexpr (std::same_as<Member, Instant>) {
        json::appendQuoted(line, formatInstant(member));
    } else if constexpr (std::same_as<Member, Duration>) {
        json::appendQuoted(line, formatDuration(member));
    } else if constexpr (std::same_as<Member, Day>) {
        json::appendQuoted(line, formatDay(member));
    } else if constexpr (std::same_as<Member, Premise>) {
        json::appendQuoted(line, member.stored());
    } else if constexpr (std::same_as<Member, ProbeDefinition>) {
        line += json::compact(toJson(member));
    } else if constexpr (std::same_as<Member, std::int64_t>) {
        line += std::to_string(member);
    } else {
        line += json::compact(member);
    }
}

/// Appends `,"key":` to `line`, which holds an unfinished JSON object.
inline std::string& withKey(std::string& line, std::string_view key) {
    return line.append(",\"").append(key).append("\":");
}

/// One key of an object, or several that are read together.
template <class Owner>
struct Field {
    std::vector<std::string_view> keys;
    std::function<void(Owner&, const json::Value& object)> read;
    std::function<void(const Owner&, std::string& line)> write;
    std::function<void(Owner&)> redact; ///< Unset unless the field may hold a secret.
};

template <class Owner>
using Fields = std::vector<Field<Owner>>;

/// A field that must be present. A string must also not be empty.
template <class Owner, class Member>
Field<Owner> required(std::string_view key, Member Owner::*member) {
    return {{key},
            [=](Owner& owner, const json::Value& object) {
                owner.*member = readNonEmpty<Member>(object.at(key));
            },
            [=](const Owner& owner, std::string& line) { write(withKey(line, key), owner.*member); }};
}

/// A field that may be absent or null on input, and is always written.
template <class Owner, class Member>
Field<Owner> defaulted(std::string_view key, Member Owner::*member,
                       Member (*parse)(const json::Value&) = read<Member>) {
    Field<Owner> field = required(key, member);
    field.read = [=](Owner& owner, const json::Value& object) {
        if (auto given = object.maybe(key, parse))
            owner.*member = std::move(*given);
    };
    return field;
}

/// A field that may be absent or null on input, and is not written when it has its default value.
template <class Owner, class Member>
Field<Owner> optional(std::string_view key, Member Owner::*member,
                      Member (*parse)(const json::Value&) = read<Member>) {
    Field<Owner> field = defaulted(key, member, parse);
    field.write = [=, byDefault = Owner().*member](const Owner& owner, std::string& line) {
        if (owner.*member != byDefault)
            write(withKey(line, key), owner.*member);
    };
    return field;
}

/// An optional field of text that a job wrote. It may hold a secret, so it is redacted.
template <class Owner>
Field<Owner> jobText(std::string_view key, std::string Owner::*member) {
    Field<Owner> field = optional(key, member);
    field.redact = [=](Owner& owner) { owner.*member = redacted(owner.*member); };
    return field;
}

/// Combines several fields into one.
template <class Owner>
Field<Owner> together(const Fields<Owner>& parts) {
    Field<Owner> whole{{},
                       [=](Owner& owner, const json::Value& object) {
                           for (const Field<Owner>& part : parts)
                               part.read(owner, object);
                       },
                       [=](const Owner& owner, std::string& line) {
                           for (const Field<Owner>& part : parts)
                               part.write(owner, line);
                       },
                       [=](Owner& owner) {
                           for (const Field<Owner>& part : parts)
                               if (part.redact)
                                   part.redact(owner);
                       }};
    for (const Field<Owner>& part : parts)
        whole.keys.insert(whole.keys.end(), part.keys.begin(), part.keys.end());
    return whole;
}

/// The fields of a member that is a struct, written as keys of the owner's object and not nested.
template <class Owner, class Member>
Field<Owner> flattened(Member Owner::*member, const Fields<Member>& parts) {
    const Field<Member> inner = together(parts);
    return {inner.keys, [=](Owner& owner, const json::Value& object) { inner.read(owner.*member, object); },
            [=](const Owner& owner, std::string& line) { inner.write(owner.*member, line); },
            [=](Owner& owner) { inner.redact(owner.*member); }};
}

/// The optional field `by`, which names who made a change.
template <class Owner>
Field<Owner> madeBy(Actor Owner::*member) {
    return {{"by"},
            [=](Owner& owner, const json::Value& object) {
                (owner.*member).name = object.maybe("by", read<std::string>).value_or("");
            },
            [=](const Owner& owner, std::string& line) {
                if (const std::string& name = (owner.*member).name; !name.empty())
                    write(withKey(line, "by"), name);
            }};
}

/// A field that holds an array of objects.
template <class Owner, class Item>
Field<Owner> nested(std::string_view key, std::vector<Item> Owner::*member, const Fields<Item>& parts) {
    const Field<Item> inner = together(parts);
    return {{key},
            [=](Owner& owner, const json::Value& object) {
                object.at(key).forEachItem(
                    [&](const json::Value& item) { inner.read((owner.*member).emplace_back(), item); });
            },
            [=](const Owner& owner, std::string& line) {
                withKey(line, key) += '[';
                for (const Item& item : owner.*member) {
                    const std::size_t begins = line.append(line.ends_with('[') ? "" : ",").size();
                    inner.write(item, line);
                    line[begins] = '{';
                    line += '}';
                }
                line += ']';
            }};
}

} // namespace stillgreen::fields
