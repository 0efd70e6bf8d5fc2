#include "app/cli/command.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    constexpr std::size_t chunkBytes = 1U << 16U;
    const bool oneDocument = call.format() == Format::Json;
    std::string pending = oneDocument ? "{\"events\": [\n" : "";
    std::string_view separator;
    const Result<void> dumped = call.ledger().dump([&](std::string_view line) {
        pending.append(separator).append(line).append(oneDocument ? "" : "\n");
        separator = oneDocument ? ",\n" : "";
        // One document has to be whole or absent, so only lines are streamed.
        if (!oneDocument && pending.size() >= chunkBytes)
            orRefuse(write(std::exchange(pending, {})));
    });
    // What could be read of a damaged ledger is worth having.
    if (dumped || !oneDocument)
        TRY(write(oneDocument ? pending + "\n]}\n" : pending));
    return dumped.map([] { return exitFine; });
}

} // namespace

Command dumpCommand() {
    return {.name = "dump",
            .summary = "Write the ledger's whole history as JSON Lines, which `import` and `status` read.",
            .example = "stillgreen dump > history.jsonl",
            .run = run};
}

} // namespace stillgreen::cli
