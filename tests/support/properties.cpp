#include "tests/support/properties.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace stillgreen {

void checkProperty(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20260728;
    parameters.maxSuccess = cases;
    const auto result =
        rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), parameters);
    if (!result.is<rc::detail::SuccessResult>()) {
        std::ostringstream message;
        rc::detail::printResultMessage(result, message);
        ADD_FAILURE() << message.str().substr(0, 4000);
    }
}

void require(bool claim, const std::string& what) {
    if (!claim)
        RC_FAIL(what);
}

int anyInt(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

} // namespace stillgreen
