#pragma once

#include "app/operation/server_client.h"

/// The console changes nothing by itself: it sends requests through a Client, as the command line does.
namespace stillgreen::ui {

using Requests = std::vector<Request>;

/// The ledger that requests are for.
struct Destination {
    Ledger ledger;
    std::shared_ptr<const ServerClient> server; ///< Null unless the ledger is a server's.
};

/// A reply in words, ready for the window's thread.
struct Performed {
    Page page;                   ///< The report, and then any notes.
    Requests undo;               ///< The requests that take it back. Empty if it cannot be.
    bool needsAttention = false; ///< It was done, but what it found is not fine.

    /// The page's first line.
    std::string summary() const;
};

/// The options of a request from the console. `reading.now` is the operation's clock.
[[nodiscard]] Options consoleOptions(ReadOptions reading);

/// Runs each request in turn, whether or not the others fail. The page is the first's, and a problem stands
/// for every failure. It may take long, so it is for a worker.
[[nodiscard]] Result<Performed> performAll(const Requests& requests, const Destination& destination);

} // namespace stillgreen::ui
