#pragma once

#include <string>

namespace stillgreen {

/// The path of Node.js, if it is of that major version or later; else empty.
std::string nodeOfAtLeast(int version);

/// For a test that needs it: skips, visibly, unless STILLGREEN_REQUIRE_NODE makes that a failure.
#define REQUIRE_NODE(version)                                                                                \
    if (nodeOfAtLeast(version).empty()) {                                                                    \
        ASSERT_EQ(std::getenv("STILLGREEN_REQUIRE_NODE"), nullptr) << "This needs Node.js " #version;        \
        GTEST_SKIP() << "This needs Node.js " #version;                                                      \
    }

} // namespace stillgreen
