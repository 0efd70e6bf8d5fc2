#pragma once

#include <map>
#include <string>
#include <string_view>

namespace stillgreen::fuzz {

/// Takes any bytes. It throws std::logic_error if what it got back breaks a promise of the parser's.
using Target = void (*)(std::string_view bytes);

/// By name. Each has a folder of that name in tests/fuzz/inputs, with its seeds and every finding.
const std::map<std::string, Target>& targets();

} // namespace stillgreen::fuzz
