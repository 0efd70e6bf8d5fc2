#pragma once

#include <string>
#include <string_view>

/// What the tests, the evals and the benchmark share. Its functions throw when the machine fails them.
namespace stillgreen::harness {

/// A path in the checkout that this was built from.
[[nodiscard]] std::string sourcePath(std::string_view relative);

/// A program built beside the running one.
[[nodiscard]] std::string programPath(std::string_view name);

/// A temporary folder, removed with all it holds.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(std::string_view name = {}) const;

    /// Makes the file and the folders above it, and returns its path.
    std::string write(std::string_view name, std::string_view bytes) const;

private:
    std::string folder_;
};

} // namespace stillgreen::harness
