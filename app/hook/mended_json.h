#pragma once

#include <string>
#include <string_view>

namespace stillgreen::hook {

/// An agent's JSON, without what its own language allows and our parser refuses. Invalid UTF-8 and half of a
/// surrogate pair become U+FFFD. A huge number, and what is nested very deep, become null. A tool's output
/// may hold any of these, and must not cost the hook the rest of the call.
[[nodiscard]] std::string mendedJson(std::string_view bytes);

} // namespace stillgreen::hook
