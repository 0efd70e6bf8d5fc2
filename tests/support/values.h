#pragma once

#include "app/workspace/workspace.h"
#include "core/reconcile/judge.h"

#include <gmock/gmock.h>

namespace stillgreen {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A whole time, or a time of day on 2026-07-28 in UTC.
Instant at(std::string_view text);

std::string sampleText(std::string_view name);
std::string samplePath(std::string_view name);

/// `text` with its first `from` replaced. Throws if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

Result<Workspace> tryOpen(std::string text);
Workspace opened(std::string text);

/// The problem of a result that has to be one.
template <class Value>
Problem problemOf(const Result<Value>& result) {
    if (result)
        throw std::logic_error("expected a problem, got a value");
    return result.error();
}

template <Named Enum>
std::ostream& operator<<(std::ostream& stream, Enum value) {
    return stream << nameOf(value);
}

} // namespace stillgreen

template <>
class testing::internal::UniversalPrinter<stillgreen::Instant> {
public:
    // NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
    static void Print(stillgreen::Instant instant, std::ostream* stream) {
        *stream << stillgreen::formatInstant(instant);
    }
};
