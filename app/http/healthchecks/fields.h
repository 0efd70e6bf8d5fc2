#pragma once

#include "core/json/writer.h"
#include "core/reconcile/lane.h"

/// The fields of a check that a request can set. These functions throw a Refusal.
namespace stillgreen::web::healthchecks {

/// The fields that a request's body gives. It refuses a bad value in Healthchecks' words, and by name a value
/// that a lane cannot honour. It drops unknown keys, as Healthchecks does.
[[nodiscard]] Json fieldsGivenIn(const Json& body);

/// The fields of the lane `id`. Its slug is its id, unless that is no slug or was taken from its name, which
/// shows in a label that repeats the id.
[[nodiscard]] Json fieldsOf(const std::string& id, const WrittenSettings& settings);

/// `fields`, after a request has given `given`.
[[nodiscard]] Json updated(Json fields, const Json& given);

/// The settings to give a lane that has `current`, so that it has the id `id` and these fields. Whatever a
/// check cannot express stays as it is.
[[nodiscard]] SettingsPatch changesFor(const WrittenSettings& current, const std::string& id,
                                       const Json& fields);

/// Whether `fields` agree with `given` in all that its `unique` lists. False if that lists nothing.
[[nodiscard]] bool matchesUnique(const Json& fields, const Json& given);

/// The slug that versions 1 and 2 make of a name.
[[nodiscard]] std::string slugOfName(std::string_view name);

} // namespace stillgreen::web::healthchecks
