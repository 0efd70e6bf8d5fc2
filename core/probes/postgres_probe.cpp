#include "core/base/text.h"
#include "core/postgres/read_only.h"
#include "core/probes/settings.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::probes {
namespace {

/// Formats a row as a JSON array. An object would not do, since columns may share a name. NULL stays distinct
/// from the empty string.
std::string rowText(const postgres::Row& row) {
    std::string text = "[";
    for (int column = 0; column < row.columns(); ++column) {
        if (column > 0)
            text += ',';
        if (row.isNull(column))
            text += "null";
        else
            json::appendQuoted(text, row.text(column));
    }
    return text + ']';
}

std::vector<std::string> rowsOf(const Request& request, const std::string& settings,
                                const std::string& query) {
    const ProbeDefinition& definition = request.definition;
    postgres::Connection connection(settings, std::max(request.deadline.left(), tick));
    std::vector<postgres::Parameter> parameters;
    for (const std::string& text : definition.parameters)
        parameters.push_back({postgres::Type::Inferred, text});
    // The zone is fixed, so that the same values give the same text for every user and machine.
    postgres::ReadOnlyQuery selection(connection, query, parameters, "UTC", request.deadline);

    std::vector<std::string> rows;
    std::int64_t bytes = 0;
    selection.forEachRow([&](const postgres::Row& row) {
        bytes += std::ssize(rows.emplace_back(rowText(row)));
        if (bytes > definition.maxFileBytes)
            giveUp("the rows are larger than " + counted(definition.maxFileBytes, "byte"),
                   "Select fewer, or raise --max-file-bytes.", ProblemCode::Limit);
    });
    return rows;
}

} // namespace

ProbeResult probePostgres(const Request& request) {
    const ProbeDefinition& definition = request.definition;
    if (definition.restricted && definition.named.empty())
        refuseCaller("SQL of their own");
    const ProbeSettings settings = request.loadSettings();
    const ProbeSettings::Database& database =
        named("PostgreSQL connection", definition.target, settings.databases);
    const std::string query =
        definition.named.empty() ? definition.query : named("query", definition.named, database.queries);
    const std::string connection = database.connection();

    Result<std::vector<std::string>> rows = catching([&] { return rowsOf(request, connection, query); });
    if (!rows) {
        Problem& problem = rows.error();
        if (problem.help.empty())
            problem.help = "A query is one SELECT, with $1, $2 and so on for its --param values.";
        giveUp(problem.message, problem.help,
               problem.code == ProblemCode::Limit ? ProblemCode::Limit : ProblemCode::Probe);
    }
    if (!definition.ordered)
        std::ranges::sort(*rows);
    return {.bytes = fmt::format("[{}]\n", fmt::join(*rows, ",\n")), .summary = counted(rows->size(), "row")};
}

} // namespace stillgreen::probes
