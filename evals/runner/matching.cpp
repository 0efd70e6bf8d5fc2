#include "evals/runner/matching.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen::evals {
namespace {

const Json* member(const Json& actual, const std::string& key) {
    if (actual.is_object())
        return actual.contains(key) ? &actual.at(key) : nullptr;
    for (const Json& item : actual)
        if (item.is_object() && item.value("id", "") == key)
            return &item;
    return nullptr;
}

} // namespace

std::string firstMismatch(const Json& expected, const Json& actual, const std::string& path) {
    const bool sameLength = expected.is_array() && actual.is_array() && expected.size() == actual.size();
    if (!sameLength && !(expected.is_object() && actual.is_structured()))
        return expected == actual ? ""
                                  : fmt::format("{} is {}, expected {}", path, shortened(actual.dump(), 300),
                                                expected.dump());

    for (const auto& [key, wanted] : expected.items()) {
        const std::string below = path.empty() ? key : fmt::format("{}.{}", path, key);
        const Json* found = sameLength ? &actual.at(std::stoul(key)) : member(actual, key);
        if (std::string mismatch =
                found != nullptr ? firstMismatch(wanted, *found, below) : below + " is absent";
            !mismatch.empty())
            return mismatch;
    }
    return {};
}

} // namespace stillgreen::evals
