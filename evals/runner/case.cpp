#include "evals/runner/case.h"

#include "app/present/report.h"
#include "app/present/search.h"
#include "app/present/status.h"
#include "app/records/validation.h"
#include "core/json/reader.h"
#include "evals/runner/given.h"
#include "evals/runner/guard_case.h"
#include "evals/runner/matching.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>

namespace stillgreen::evals {
namespace {

/// Gives each bare time of day, such as "07:55", the suite's date.
void completeTimes(Json& value, const std::string& day) {
    if (value.is_structured()) {
        for (Json& inner : value)
            completeTimes(inner, day);
    } else if (value.is_string()) {
        if (const auto instant = parseInstant(day + 'T' + value.get<std::string>() + 'Z'))
            value = toJson(*instant);
    }
}

/// What the command of that name would print with `--json`.
Result<Json> perform(const std::string& operation, const Json& each) {
    if (operation == "guard")
        return playGuardCase(each);
    const Workspace workspace =
        TRY(Workspace::of(inputFor(each.at("given")), {.now = never - std::chrono::days(1)}));
    StatusQuery query{.now = distantPast};
    if (each.contains("asOf"))
        query.asOf = instantIn(each, "asOf");

    if (operation == "status")
        return report(TRY(statusOf(workspace, query))).json();
    if (operation == "validate")
        return report(TRY(validate(workspace, {{workspace.instant(query.asOf, query.now)}}))).json();
    if (operation == "search") {
        const SearchIndex index = TRY(searchIndexOf(workspace));
        const auto limit =
            each.contains("limit") ? std::optional<std::int64_t>(each.at("limit")) : std::nullopt;
        return report(TRY(search(index, {textIn(each, "query"),
                                         {instantIn(each, "asOf")},
                                         SearchQuery::boundedLimit(limit)})))
            .json();
    }
    throw Refusal({.code = ProblemCode::Schema, .message = "there is no operation " + operation});
}

CaseResult runCase(const std::string& suite, const std::string& operation, const Json& each) {
    CaseResult result{suite, each.at("name"), each.at("why")};
    const Result<Json> performed = perform(operation, each);
    const Json actual = performed ? *performed : Json{{"error", toJson(performed.error())}};
    if (each.at("expect").empty() || result.why.empty())
        result.failure = "a case must say why it exists, and expect something";
    else if (!performed && !each.at("expect").contains("error"))
        result.failure = "refused: " + describe(performed.error());
    else
        result.failure = firstMismatch(each.at("expect"), actual);

    if (each.contains("truth") && performed) {
        // The scoreboard counts alarms, and an unverified answer raises none.
        const bool raisesAlarm = choiceIn<Standing>(actual, "governedVerdict") == Standing::Attention;
        result.verdicts = {choiceIn<Verdict>(each, "truth"),
                           {choiceIn<Verdict>(actual, "naiveVerdict"),
                            choiceIn<Verdict>(actual, "recencyVerdict"),
                            raisesAlarm ? Verdict::Attention : Verdict::Healthy}};
    }
    return result;
}

Result<void> runSuite(const std::filesystem::path& file, std::vector<CaseResult>& results) {
    const Input input = TRY(readInput(file));
    TRY(json::Document(input.name).parse(input.text));
    try {
        Json suite = Json::parse(input.text);
        completeTimes(suite["cases"], suite.at("day"));
        for (Json& each : suite.at("cases")) {
            each.at("expect").update(suite.value("expect", Json::object()), true);
            results.push_back(runCase(file.stem(), suite.at("operation"), each));
        }
        return {};
    } catch (const Refusal& refusal) {
        return fail(inFile(refusal.problem(), input.name));
    } catch (const Json::exception& error) {
        return fail(
            {ProblemCode::Schema, error.what(), {.file = input.name}, "docs/evals.md gives the format."});
    }
}

} // namespace

Result<std::vector<CaseResult>> runCases(const std::string& folder) {
    std::set<std::filesystem::path> files;
    std::error_code error;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, error))
        if (entry.path().extension() == ".json")
            files.insert(entry.path());

    std::vector<CaseResult> results;
    for (const auto& file : files)
        TRY(runSuite(file, results));
    if (results.empty())
        return fail(
            {ProblemCode::Io, "there are no cases here", {.file = folder}, "Name a folder of case files."});
    return results;
}

} // namespace stillgreen::evals
