#include "tests/support/properties.h"

#include "core/base/deadline.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace stillgreen {

void checkProperty(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20260728;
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
