#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace stillgreen {

/// Sets an environment variable of the tests' own process, and puts back what was there when it is destroyed.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : name_(name) {
        if (const char* former = std::getenv(name))
            former_ = former;
        ::setenv(name, value.c_str(), 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() {
        if (former_)
            ::setenv(name_, former_->c_str(), 1);
        else
            ::unsetenv(name_);
    }

private:
    const char* name_;
    std::optional<std::string> former_;
};

} // namespace stillgreen
