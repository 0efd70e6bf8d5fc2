#include "ui/requests.h"

#include "core/base/folders.h"

#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

Performed inWords(const Reply& reply) {
    Performed performed{reply.report.page(), reply.undo};
    std::vector<Line> notes;
    for (const std::string& note : reply.notes)
        notes.emplace_back(note, Tone::Muted);
    performed.page.paragraph(std::move(notes));
    return performed;
}

} // namespace

std::string Performed::summary() const {
    const std::string text = toTerminal(page, false);
    return text.substr(0, text.find('\n'));
}

Options consoleOptions(ReadOptions reading) {
    return {.reading = std::move(reading), .localZone = "local"};
}

Result<Performed> performAll(const Requests& requests, const Destination& destination) {
    const LocalClient local({userName()}, destination.ledger);
    const Client& client = destination.server ? static_cast<const Client&>(*destination.server) : local;
    std::optional<Performed> first;
    std::vector<Problem> problems;
    for (const Request& request : requests) {
        if (Result<Reply> reply = client.run(request); !reply)
            problems.push_back(std::move(reply.error()));
        else if (!first)
            first = inWords(*reply);
    }
    if (problems.empty())
        return first.value_or(Performed());
    Problem problem = problems.front();
    if (requests.size() > 1)
        problem.message = fmt::format("{} of {} failed, and the rest were done. The first: {}",
                                      problems.size(), requests.size(), problem.message);
    return fail(std::move(problem));
}

} // namespace stillgreen::ui
