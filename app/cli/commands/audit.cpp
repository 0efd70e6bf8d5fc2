#include "app/cli/command.h"
#include "app/decisions/audit_trail.h"
#include "app/decisions/reports.h"
#include "core/events/event_kinds.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const AuditTrail trail = TRY(auditOf(Workspace::of(call.ledger()), call.text("--head")));
    const bool isWhole = trail.chain.fault.empty();
    if (call.has("--verify") || call.has("--head"))
        return call.answer(report(trail), isWhole ? exitFine : exitAttention);

    const bool oneDocument = call.format() == Format::Json;
    std::string text = oneDocument ? "{\"entries\": [\n" : "";
    for (const EntryPointer& entry : trail.entries)
        text += eventLine(entry) + (oneDocument && entry != trail.entries.back() ? ",\n" : "\n");
    TRY(write(oneDocument ? text + "]}\n" : text));
    if (!isWhole)
        remark("warning: the audit does not verify: " + trail.chain.fault);
    return exitFine;
}

} // namespace

Command auditCommand() {
    return {
        .name = "audit",
        .summary = "Write what was observed, checked, allowed and blocked, as JSON Lines.",
        .details = "With --verify it exits 1 if an entry was edited or is missing.",
        .example = "stillgreen audit | jq 'select(.event == \"policy\")'\nstillgreen audit --verify --head "
                   "\"$(cat /elsewhere/head)\"",
        .options = {{"--verify", "", "Check the hash chain, and print its head."},
                    {"--head", "HASH", "A head that was printed earlier, which the chain must still hold."}},
        .run = run};
}

} // namespace stillgreen::cli
