#include "app/cli/check_options.h"
#include "app/decisions/deciding.h"
#include "app/decisions/reports.h"

#include <limits>

namespace stillgreen::cli {
namespace {

Result<ProbeDefinition> definitionFrom(const Call& call) {
    ProbeDefinition definition{.probe = call.text("PROBE"),
                               .target = call.text("TARGET"),
                               .root = call.text("--root"),
                               .ignore = call.list("--ignore"),
                               .named = call.text("--named"),
                               .query = call.text("--query"),
                               .parameters = call.list("--param"),
                               .ordered = call.has("--ordered"),
                               .resource = call.text("--resource"),
                               .tool = call.text("--tool"),
                               .arguments = call.text("--arguments"),
                               .select = call.list("--select"),
                               .version = call.text("--version"),
                               .by = call.text("--by")};
    definition.strategy = TRY(call.choice("--strategy", definition.strategy));
    definition.maxAge = TRY(call.duration("--max-age"));
    definition.until = TRY(call.instant("--until")).value_or(never);
    definition.timeout = TRY(call.duration("--timeout")).value_or(definition.timeout);
    definition.maxFileBytes =
        TRY(call.integer("--max-file-bytes", 0, limits::fileBytes)).value_or(definition.maxFileBytes);
    definition.maxBytes = TRY(call.integer("--max-bytes", 0, std::numeric_limits<std::int64_t>::max()))
                              .value_or(std::max(definition.maxBytes, definition.maxFileBytes));
    definition.maxEntries = TRY(call.integer("--max-entries", 0, std::numeric_limits<int>::max()))
                                .value_or(definition.maxEntries);
    return definition;
}

Result<int> run(const Call& call) {
    const auto observed = TRY(definitionFrom(call).and_then([&](const ProbeDefinition& definition) {
        return observe(call.ledger(), definition, {.now = call.now()});
    }));
    const Report told = report(observed, call.has("--print"));
    if (!call.has("--print") || call.format() == Format::Json)
        return call.answer(told);
    remark(told.page());
    return write(observed.bytes).map([] { return exitFine; });
}

} // namespace

Command observeCommand() {
    constexpr auto many = Option::Count::Any;
    return {
        .name = "observe",
        .summary = "Read a source and keep its fingerprint, for a later check to compare.",
        .details =
            "Connections and servers are named in ~/.config/stillgreen/sources.json, like this:\n"
            R"(  {"postgres": {"billing": "postgresql://reader@db/billing"}, "mcp": {"docs": {"command": ["docs-server"]}}})",
        .example =
            "stillgreen observe file deploy.env --print\nstillgreen observe git infra/firewall\nstillgreen "
            "observe http https://example.com/quote --select /price --max-age 10m\n"
            "stillgreen observe postgres billing --query 'SELECT frozen FROM accounts WHERE id = $1' --param "
            "7\nstillgreen observe mcp docs --resource policy://refunds",
        .options =
            {{"PROBE", "", "file, git, http, postgres or mcp.", Option::Count::Required},
             {"TARGET", "", "A path, a URL, or a name in sources.json.", Option::Count::Required},
             {"--print", "", "Write the very bytes that were fingerprinted."},
             {"--select", "POINTER", "Compare only this part of a JSON source. May be repeated.", many},
             {"--version", "POINTER|HEADER", "Compare only this one value."},
             {"--max-age", "DURATION", "It is stale after this long, even if unchanged."},
             {"--by", "NAME", "Probe nothing: this person vouches for it, with --until."},
             {"--until", "TIME", "When that ends."},
             {"--strategy", "NAME",
              "exact, fingerprint, version, ttl, attestation or unverifiable. The options imply all but the "
              "last."},
             {"--root", "DIR",
              "Files: follow links only inside it. By default the working folder, if that holds the target."},
             {"--ignore", "GLOB", "Files and Git: leave out what matches. May be repeated.", many},
             {"--query", "SQL", "PostgreSQL: one SELECT."},
             {"--param", "VALUE", "PostgreSQL: for $1, $2 and so on. May be repeated.", many},
             {"--ordered", "", "PostgreSQL: the order of the rows counts."},
             {"--resource", "URI", "MCP: read this resource."},
             {"--tool", "NAME", "MCP: call this tool, which has to be marked read-only."},
             {"--arguments", "JSON", "MCP: the tool's."},
             {"--named", "NAME", "PostgreSQL and MCP: a query or a call from sources.json."},
             {"--timeout", "DURATION", "For each reading. By default 5s."},
             {"--max-file-bytes", "N", "Of one file or answer. By default 16 MiB."},
             {"--max-bytes", "N", "Of a folder. By default 64 MiB."},
             {"--max-entries", "N", "Of a folder. By default 10000."}},
        .run = run,
        .usesClock = true};
}

} // namespace stillgreen::cli
