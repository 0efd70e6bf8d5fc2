#include "app/cli/command.h"
#include "app/decisions/facts.h"
#include "app/decisions/reports.h"
#include "core/base/text.h"

#include <limits>

namespace stillgreen::cli {
namespace {

Result<int> add(const Call& call) {
    Fact fact{.subject = call.text("SUBJECT"),
              .predicate = call.text("PREDICATE"),
              .object = call.text("OBJECT"),
              .also = call.has("--also")};
    if (call.has("--confidence")) {
        const auto confidence = parseNumber(call.text("--confidence"));
        if (!confidence)
            return fail(
                {.message = "expected a confidence from 0 to 1, found " + inQuotes(call.text("--confidence")),
                 .where = {.path = "--confidence"}});
        fact.confidence = *confidence;
    }
    const StoredEntry noted = TRY(addFact(call.ledger(), std::move(fact), call.now()));
    return call.answer(report(noted));
}

Result<int> retract(const Call& call) {
    const StoredEntry noted = TRY(withdraw(call.ledger(), call.text("ID"), PremiseKind::Fact, call.now()));
    return call.answer(report(noted));
}

Result<int> list(const Call& call) {
    const FactList facts =
        TRY(listFacts(Workspace::of(call.ledger()), call.text("SUBJECT"), call.text("PREDICATE"), call.asOf(),
                      std::numeric_limits<std::size_t>::max()));
    return call.answer(report(facts));
}

} // namespace

Command factAddCommand() {
    return {.name = "fact add",
            .summary = "Record a fact. It replaces the other values of its subject and predicate.",
            .example = "stillgreen fact add orders-db version 15 --confidence 0.9",
            .options = {{"SUBJECT", "", "What it is about.", Option::Count::Required},
                        {"PREDICATE", "", "Which property of that.", Option::Count::Required},
                        {"OBJECT", "", "The value. Put `--` first if it begins with a dash.",
                         Option::Count::Required},
                        {"--confidence", "0..1",
                         "How far it is relied on, which weighs its alerts. By default 1."},
                        {"--also", "", "Keep the other values too."}},
            .run = add,
            .usesClock = true};
}

Command factRetractCommand() {
    return {.name = "fact retract",
            .summary = "Say that a fact no longer holds.",
            .example = "stillgreen fact retract 69dbc0d1",
            .options = {{"ID", "", "Its id, or the start of that.", Option::Count::Required}},
            .run = retract,
            .usesClock = true};
}

Command factListCommand() {
    return {.name = "fact list",
            .summary = "List the live facts.",
            .example = "stillgreen fact list orders-db",
            .options = {{"SUBJECT", "", "Only those about this."}, {"PREDICATE", "", "Only this property."}},
            .run = list};
}

} // namespace stillgreen::cli
