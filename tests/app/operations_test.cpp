#include "app/http/rest.h"
#include "core/base/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/specimen.h"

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

TEST(Operations, EachParameterFillsInItsOwnRequestAndSurvivesJson) {
    for (const Operation& operation : operations()) {
        for (const Parameter& parameter : operation.parameters) {
            SCOPED_TRACE(fmt::format("{} {} {} {}", operation.name, operation.endpoint.name, parameter.name,
                                     parameter.json.key));
            Request typed = Request::blank(operation);
            const std::vector specimen{specimenFor(parameter)};
            ASSERT_TRUE(parameter.argument.read(typed, specimen.front(), parameter.name));
            EXPECT_EQ(parameter.argument.textsIn(typed), specimen);

            json::Document sent;
            orRefuse(sent.parse(json::compact(parameter.argument.jsonIn(typed))));
            Request received = Request::blank(operation);
            parameter.argument.read(received, sent.root());
            EXPECT_EQ(parameter.argument.textsIn(received), specimen);
        }
    }
}

struct NumberedNote {
    std::int64_t number = 0;
    std::string note;
};

Result<std::string> sayNote(const NumberedNote& request, const Context& /*context*/) {
    return fmt::format("{} {}", request.number, request.note);
}

TEST(Operations, ARouteWithABodyTakesTypedParametersFromItsPathToo) {
    const auto show = [](const std::string& said) {
        return Reply{documentOf(json::compact({{"said", said}}))};
    };
    const std::array offered{
        Operation{.parameters = {{&NumberedNote::number, "N", "", "", {"number"}, Presence::Required},
                                 {&NumberedNote::note, "--note", "TEXT", "", {"note"}}},
                  .run = answeredBy(sayNote, show),
                  .endpoint = {"note", "POST /v1/things/{number}/notes"}}};
    Backend backend({Ledger::inMemory()});
    const auto post = [&](const char* number, const char* body) {
        return web::answerRest({.method = "POST", .path = {"v1", "things", number, "notes"}, .body = body},
                               backend, {}, offered)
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
