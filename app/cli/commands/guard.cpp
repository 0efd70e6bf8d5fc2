#include "app/cli/check_options.h"
#include "app/decisions/guarding.h"
#include "app/decisions/reports.h"
#include "core/process/supervisor.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    if (call.program().empty())
        return fail(ProblemCode::Usage, "there is no command to guard",
                    "Put it after `--`: stillgreen guard lane:backup -- ./prune.sh");
    const Policy policy = TRY(call.choice("--policy", Policy::Block));
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const Ledger ledger = call.ledger();
    Ruling ruling = TRY(rule(ledger, {call.list("REF"), policy, call.program()}, options));
    if (!ruling.allowed || (ruling.state() != Freshness::Current && policy != Policy::Allow))
        remark(report(ruling).page());

    const bool json = call.format() == Format::Json;
    if (ruling.allowed) {
        ledger.engine().keepConnections(false);
        const JobEnd end = Supervisor().run(call.program(), std::nullopt,
                                            json ? JobStreams::ErrorOnly : JobStreams::Inherited);
        if (!end.started)
            remark(end.output);
        if (const Result<void> recorded = recordExit(ledger, ruling, end.exitStatus, end.at); !recorded)
            remark("warning: the command's end is not in the audit: " + describe(recorded.error()));
    }
    const int status = ruling.exitStatus.value_or(exitBlocked);
    return json ? call.answer(report(ruling), status) : status;
}

} // namespace

Command guardCommand() {
    return {.name = "guard",
            .summary = "Run a command only if its premises hold now.",
            .details = "It exits 75 if it blocks, and otherwise as the command does. With --json, what the "
                       "command\nprints goes to standard error.",
            .example = "stillgreen guard lane:backup -- ./prune-old-backups.sh\nstillgreen guard "
                       "decision:deploy-staging --policy require-approval -- ./deploy.sh staging",
            .options = withCheckOptions(
                {references,
                 {"--policy", "POLICY",
                  "If they do not: block (the default), replan, require-approval, warn or allow."}}),
            .run = run,
            .takesProgram = true,
            .usesClock = true};
}

} // namespace stillgreen::cli
