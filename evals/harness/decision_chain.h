#pragma once

#include <string>

namespace stillgreen::harness {

/// As lines of events. Each decision rests on the one before, and the first on a fact that is retracted.
[[nodiscard]] std::string decisionChain(int length);

} // namespace stillgreen::harness
