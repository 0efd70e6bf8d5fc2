#include "app/api/schemas.h"
#include "app/cli/command.h"
#include "app/mcp/server.h"

#include <nlohmann/json.hpp>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    if (call.has("--openai"))
        return write(json::pretty(openAiFunctions(call.has("--allow-write")))).map([] { return exitFine; });
    if (call.text("--in") == "-")
        return fail(ProblemCode::Usage, "standard input carries the protocol, so --in cannot be `-`");
    Service service({call.ledger(),
                     call.has("--in") ? std::optional(Origin::ofPaths(call.list("--in"))) : std::nullopt,
                     call.reading(), call.text("--as-of") != "now" ? call.asOf() : std::nullopt,
                     call.has("--allow-write")});
    // A mistyped path should stop the server, and not merely fail each call.
    TRY(service.forRecords().workspace());
    TRY(mcp::Server(service).serve(STDIN_FILENO, STDOUT_FILENO));
    return exitFine;
}

} // namespace

Command mcpCommand() {
    return {.name = "mcp",
            .summary = "Serve an AI agent over the Model Context Protocol, on stdio.",
            .details = "No tool runs a command or grants an approval.",
            .example = "stillgreen mcp --in handbook/\nstillgreen mcp --allow-write",
            .options = {recordSource,
                        {"--allow-write", "",
                         "Also offer the tools that record facts, decisions, observations and runs."},
                        {"--openai", "", "Only print the tools, as OpenAI function definitions."}},
            .run = run};
}

} // namespace stillgreen::cli
