#include "core/base/limits.h"
#include "snapshots/documents/yaml.h"
#include "tests/support/values.h"

namespace stillgreen {
namespace {

/// Each document as JSON after its line, or else the problem's line and message.
std::string yamlAsJson(const std::string& text, yaml::Scalars scalars = yaml::Scalars::Text) {
    const auto documents = catching([&] { return yaml::parse(text, scalars, limits::mebibyte); });
    if (!documents)
        return std::to_string(documents.error().where.line) + ": " + documents.error().message;
    std::string all;
    for (const yaml::Document& document : *documents)
        all += std::to_string(document.line) + json::compact(document.value);
    return all;
}

TEST(Yaml, AliasesAndMergesAreExpandedWithinEachDocument) {
    EXPECT_EQ(yamlAsJson("a: &a {x: 1, y: [~, &k key]}\nb: {<<: *a, x: 2}\n*k : {}\n---\n- &a []\n- *a\n"),
              R"(1{"a":{"x":"1","y":[null,"key"]},"b":{"x":"2","y":[null,"key"]},"key":{}}5[[],[]])");
    EXPECT_EQ(yamlAsJson("007: [007, '1', True]", yaml::Scalars::Typed), R"(1{"007":[7,"1",true]})");
}

TEST(Yaml, WhatCannotBeConvertedIsRefusedWithItsLine) {
    EXPECT_EQ(yamlAsJson("a: 1\nb: 2\na: 3"), "3: the key \"a\" comes twice");
    EXPECT_EQ(yamlAsJson("a: 1\nb: &b [*b]"), "2: this YAML is nested over 128 levels deep");
    const auto nested = [](std::size_t levels, const std::string& inner) {
        return std::string(levels, '[') + inner + std::string(levels, ']');
    };
    EXPECT_THAT(yamlAsJson(nested(128, "x")), testing::StartsWith("1[["));
    EXPECT_THAT(yamlAsJson(nested(129, "x")), HasSubstr("nested over 128"));
    EXPECT_THAT(yamlAsJson("a: &a " + nested(100, "x") + "\nb: " + nested(100, "*a")),
                HasSubstr("2: this YAML is nested"));
    EXPECT_EQ(yamlAsJson("a: &a " + std::string(400'000, 'x') + "\nb: [*a, *a]"),
              "2: this YAML expands to over 1 MiB");
}

} // namespace
} // namespace stillgreen
