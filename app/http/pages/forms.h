#pragma once

#include "app/api/backend.h"

#include <map>

/// What the forms of the pages do. Each runs the same operation as its command.
namespace stillgreen::web {

using FormFields = std::map<std::string, std::string>;

/// The request that a lane's form stands for. `action` is `ack`, `unack`, `note`, `pause` or `resume`.
[[nodiscard]] Result<stillgreen::Request> requestOfForm(std::string_view action, const std::string& lane,
                                                        FormFields form);

/// What the next page says once that form has been taken. Empty for any other word.
[[nodiscard]] std::string_view sentenceAfterForm(std::string_view action);

/// Acknowledges, unless the page that the form was on is out of date: the incident has closed, or somebody
/// else has acknowledged it since. Then it keeps the note, and returns the sentences that say what happened.
/// `replaces` is the time of the acknowledgement that the page showed, or empty.
[[nodiscard]] Result<std::optional<std::string>>
acknowledgeUnlessOvertaken(const stillgreen::Request& change, std::string_view replaces, const Caller& caller,
                           const Ledger& ledger, const Zone& zone);

} // namespace stillgreen::web
