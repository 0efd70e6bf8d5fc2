#pragma once

#include "evals/harness/process.h"
#include "tests/support/values.h"

namespace stillgreen {

using harness::Finished;

/// A folder of its own in which the real programs run, with a home and a ledger inside it.
class Sandbox : public harness::Scratch {
public:
    using Arguments = std::vector<std::string>;

    harness::Launch launch(Arguments arguments, std::string input = {}) const;
    Finished run(Arguments arguments, std::string input = {}) const;

    /// Runs it with `--json`, and returns the value at each JSON pointer, with spaces between.
    std::string ask(Arguments arguments, const Arguments& pointers) const;

    /// Runs a shell script in which `stillgreen` is the program under test.
    Finished shell(const std::string& script) const;

    std::string read(std::string_view name) const;
    bool has(std::string_view name) const;
};

/// The value at each JSON pointer, with spaces between. A `*` stands for every item of a list.
std::string pick(const std::string& json, const std::vector<std::string>& pointers);

/// Polls until `condition` holds, and says whether it did within half a minute.
bool eventually(const std::function<bool()>& condition);

} // namespace stillgreen
