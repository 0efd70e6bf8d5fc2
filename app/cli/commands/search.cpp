#include "app/records/search.h"
#include "app/cli/command.h"
#include "core/base/text.h"

#include <limits>

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    using Bounds = std::numeric_limits<std::int64_t>;
    SearchQuery query{.tags = call.list("--tag"),
                      .owner = call.text("--owner"),
                      .lane = call.text("--lane"),
                      .byScoreAlone = call.has("--by-score"),
                      .explain = call.has("--explain")};
    for (const std::string& words : call.list("QUERY"))
        query.text += (query.text.empty() ? "" : " ") + words;
    query.limit = SearchQuery::boundedLimit(TRY(call.integer("--limit", Bounds::min(), Bounds::max())));
    if (call.has("--quality"))
        query.quality = TRY(call.choice("--quality", QualityState::Valid));

    const Workspace workspace = TRY(call.workspace("--in"));
    query.times = call.timesFor(workspace);
    const SearchIndex index = TRY(searchIndexOf(workspace));
    const SearchResult result = TRY(search(index, query));
    remarkAll(index.set->notes);
    for (const MalformedRecord& record : index.set->malformed)
        remark("the record " + inQuotes(record.id) + " is malformed: " + describe(record.problem));
    return call.answer(report(result));
}

} // namespace

Command searchCommand() {
    return {
        .name = "search",
        .summary = "Search records and run receipts, with the current ones first.",
        .details =
            "Words match whole, in any case and without their accents. Quotes and operators are plain text.",
        .example = "stillgreen search 'backup retention' --in handbook/\nstillgreen search quota --lane "
                   "weekly-report --explain",
        .options = {{"QUERY", "", "The words to look for.", Option::Count::AtLeastOne},
                    recordSource,
                    {"--limit", "N", "How many hits: 5 by default, and at most 20."},
                    {"--quality", "STATE", "Only valid, degraded or invalid records."},
                    {"--tag", "TAG", "Only records with this tag. May be repeated.", Option::Count::Any},
                    {"--owner", "NAME", "Only this owner's."},
                    {"--lane", "ID", "Only this lane's receipts, and records tagged with its id."},
                    {"--by-score", "", "Order by score alone, to see what freshness changed."},
                    {"--explain", "", "Give each score by term and field."}},
        .run = run,
        .takesText = true};
}

} // namespace stillgreen::cli
