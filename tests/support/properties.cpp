#include "tests/support/properties.h"

#include "core/base/deadline.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace stillgreen {

std::uint32_t seedOr(std::uint32_t usual) {
    const std::string given = environmentValue("STILLGREEN_SEED");
    if (given.empty())
        return usual;
    const std::optional<std::int64_t> seed = parseInteger(given);
    if (!seed)
        throw std::invalid_argument("STILLGREEN_SEED is not a whole number: " + given);
    return static_cast<std::uint32_t>(*seed);
}

void checkProperty(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = seedOr(20260728);
    parameters.maxSuccess = cases;
    // A costly property could shrink for hours, so once that has had its time every smaller case passes.
    std::optional<Deadline> shrinking;
    std::string smallestFailure;
    const auto attempt = [&] {
        if (shrinking && shrinking->passed())
            return;
        try {
            property();
        } catch (const std::exception& error) {
            smallestFailure = error.what();
            shrinking = shrinking.value_or(Deadline(std::chrono::seconds(20)));
            throw;
        }
    };
    EXPECT_TRUE(rc::detail::checkTestable(attempt, rc::detail::TestMetadata(), parameters)
                    .is<rc::detail::SuccessResult>())
        << "STILLGREEN_SEED=" << parameters.seed << '\n'
        << smallestFailure.substr(0, 8000);
}

void require(bool claim, const std::string& what) {
    if (!claim)
        throw std::logic_error(what);
}

int anyInt(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

} // namespace stillgreen
