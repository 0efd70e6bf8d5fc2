#include "app/http/rest.h"
#include "core/base/text.h"
#include "tests/support/sandbox.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace stillgreen {
namespace {

TEST(Operations, EachNameIsUsedOnceAndEachPathNamesRequiredParameters) {
    std::set<std::string_view> names;
    for (const Operation& operation : servedOperations()) {
        EXPECT_TRUE(names.insert(operation.endpoint.name).second &&
                    names.insert(operation.endpoint.route).second);
        for (const std::string_view part : split(operation.endpoint.path(), "/")) {
            const auto isNamed = [&](const Parameter& each) {
                return each.isRequiredInJson() && part == fmt::format("{{{}}}", each.json.key);
            };
            EXPECT_TRUE(!part.starts_with('{') || std::ranges::any_of(operation.parameters, isNamed)) << part;
        }
    }
}

TEST(Operations, ARouteWithABodyTakesTypedParametersFromItsPathToo) {
    using Count = Parameter::Count;
    const std::array offered{
        Operation{.parameters = {{"N", "", "", Count::Required, {"number", JsonForm::Type::Integer}},
                                 {"--note", "TEXT", "", Count::Optional, {"note"}}},
                  .run =
                      [](const Call& call) {
                          return call.answer({.json = [&] {
                              return Json{{"said", call.text("N") + ' ' + call.text("--note")}};
                          }});
                      },
                  .endpoint = {"note", "POST /v1/things/{number}/notes"}}};
    Backend backend({Ledger::inMemory()});
    const auto post = [&](const char* number, const char* body) {
        return web::answerRest({.method = "POST", .path = {"v1", "things", number, "notes"}, .body = body},
                               backend, offered)
            .body;
    };
    EXPECT_EQ(pick(post("7", R"({"note": "hello", "number": 8})"), {"/said"}), "7 hello");
    EXPECT_EQ(pick(post("seven", "{}"), {"/error/where/path"}), "number");
}

TEST(Operations, TheOpenApiDocumentIsWhatTheTableSays) {
    EXPECT_EQ(Sandbox().must({"serve", "--openapi"}),
              orRefuse(readBytes(harness::sourcePath("docs/openapi.json"))))
        << "Run ./dev docs";
}

} // namespace
} // namespace stillgreen
