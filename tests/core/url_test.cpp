#include "core/net/url.h"
#include "tests/support/values.h"

namespace stillgreen {
namespace {

using namespace std::string_literals;

TEST(Url, AHostIsTheSameInAHeaderAndInAUrl) {
    for (const char* text : {"Green.Example", "green.example:8377", "https://green.example/"})
        EXPECT_EQ(http::hostIn(text), "green.example");
    EXPECT_EQ(http::hostIn("[::1]:8377"), "::1");
    EXPECT_EQ(http::hostIn(""), "");
    EXPECT_EQ(http::hostIn("no host:at all"), "no host:at all");
}

TEST(Url, OnlyHttpHasAnOrigin) {
    EXPECT_EQ(http::originOf("HTTPS://Example.com/a"), "https://example.com:443");
    EXPECT_EQ(http::originOf("file:///etc/passwd"), "");
    EXPECT_EQ(http::originOf("example.com"), "");
}

TEST(Url, APathIsReplacedAndDecoded) {
    EXPECT_EQ(http::withPath("http://host:1/a?b=c", http::pathOf("http://other/x%20y") + "/z"),
              "http://host:1/x%20y/z?b=c");
    EXPECT_EQ(http::percentDecoded("a%2Fb+%00%zz%"), "a/b+\0%zz%"s);
}

} // namespace
} // namespace stillgreen
