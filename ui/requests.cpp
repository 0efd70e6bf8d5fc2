#include "ui/requests.h"

#include "core/base/folders.h"
#include "ui/window_words.h"

#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

Performed inWords(const Reply& reply) {
    Page page = reply.report.page();
    std::vector<Line> notes;
    for (const std::string& note : reply.notes)
        notes.emplace_back(note, Tone::Muted);
    page.paragraph(std::move(notes));
    return {.page = withoutCommandLine(std::move(page)), .needsAttention = reply.exitStatus != exitFine};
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
        Result<Reply> reply = client.run(request);
        if (!reply) {
            problems.push_back(std::move(reply.error()));
            continue;
        }
        if (!first)
            first = inWords(*reply);
        if (reply->undo)
            first->undo.push_back(*reply->undo);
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
