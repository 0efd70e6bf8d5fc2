#pragma once

#include <string>
#include <string_view>

namespace stillgreen::importers {

/// The IANA zone that is called so, or that Ruby on Rails calls so, as `Eastern Time (US & Canada)`. Empty if
/// there is none.
[[nodiscard]] std::string zoneOfRailsName(std::string_view name);

} // namespace stillgreen::importers
