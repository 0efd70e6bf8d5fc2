#include "snapshots/tables/row_outcome.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace stillgreen::tables {
namespace {

/// In the order of Outcome.
constexpr auto spellings =
    nameList("failed fail failure failing error errored aborted cancelled canceled timeout timedout killed "
             "crashed terminated ko nok notok false no n red down ✗ ✘ ❌",
             "preservedlocal unpublished notpublished",
             "success succeeded successful succeed ok okay pass passed passing complete completed "
             "completedsuccessfully done finished true yes y green up ✓ ✔ ✅",
             "skipped skip neutral");

constexpr std::string_view openWords =
    "running started starting inprogress queued pending waiting active executing";

/// `0`, `1.0`, or `0x41301` as the Windows Task Scheduler gives it.
std::optional<std::int64_t> exitCodeIn(std::string_view cell) {
    if (std::int64_t code = 0; cell.starts_with("0x") &&
                               std::from_chars(cell.begin() + 2, cell.end(), code, 16).ptr == cell.end() &&
                               cell.size() > 2 && cell.size() <= 10)
        return code;
    const std::size_t fraction = std::min(cell.find_first_of(".,"), cell.size());
    const bool isWhole = cell.find_first_not_of('0', fraction + 1) == std::string_view::npos;
    return isWhole ? parseInteger(cell.substr(0, fraction)) : std::nullopt;
}

std::optional<Outcome> outcomeSpelled(std::string_view word) {
    static const auto known = [] {
        std::map<std::string_view, Outcome> outcomes;
        for (std::size_t index = 0; index < spellings.size(); ++index)
            for (const std::string_view spelling : words(spellings.at(index)))
                outcomes.emplace(spelling, static_cast<Outcome>(index));
        return outcomes;
    }();
    const auto found = known.find(word);
    return found != known.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace

RowOutcome outcomeOf(const Row& row, const Columns& columns) {
    RowOutcome said;
    // A skip outranks a success here, since a run that is skipped is "completed" and exits 0.
    const auto hear = [&](Outcome outcome) {
        const bool outranks = !said.outcome || said.outcome == Outcome::Success ||
                              (outcome != Outcome::Success && outcome < said.outcome);
        said.outcome = outranks ? outcome : said.outcome;
    };
    for (const Role role : {Role::Outcome, Role::ExitCode, Role::Succeeded}) {
        for (const std::size_t column : columns.with(role)) {
            const std::string_view cell = column < row.cells.size() ? row.cells[column] : std::string_view();
            if (isBlank(cell))
                continue;
            // What is in brackets may qualify it, as in "OK (with errors)".
            const std::string word = contains(cell, "(") && !contains(cell, "(0)")
                                         ? simplified(cell) + simplified(cell.substr(cell.find('(')))
                                         : simplified(cell);
            // A numbered state is some scheduler's own code, and 0 may well mean that it failed.
            if (const auto number = exitCodeIn(cell); number && columns.canHoldExitCode(column)) {
                said.exitCode = role == Role::Succeeded ? said.exitCode : number;
                hear(*number == (role == Role::Succeeded ? 1 : 0) ? Outcome::Success : Outcome::Failed);
            } else if (const auto outcome = outcomeSpelled(word)) {
                hear(*outcome);
            } else if (isOneOf(word, openWords)) {
                said.isOpen = true;
            } else {
                said.unknownWord = cell;
                hear(Outcome::Failed);
            }
        }
    }
    if (said.isOpen)
        return {.isOpen = true};
    return said;
}

} // namespace stillgreen::tables
