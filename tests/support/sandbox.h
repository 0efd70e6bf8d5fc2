#pragma once

#include "evals/harness/home.h"
#include "tests/support/values.h"

namespace stillgreen {

using harness::eventually;
using harness::Finished;

class Sandbox : public harness::Home {
public:
    /// Runs it with `--json`, and returns the value at each JSON pointer, with spaces between.
    std::string ask(Arguments arguments, const Arguments& pointers) const;
    /// Returns its output, and throws unless it exits 0.
    std::string must(Arguments arguments) const;
};

/// The value at each JSON pointer, with spaces between. A `*` stands for every item of a list.
std::string pick(const std::string& json, const std::vector<std::string>& pointers);

} // namespace stillgreen
