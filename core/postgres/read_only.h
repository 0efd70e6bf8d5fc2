#pragma once

#include "core/postgres/connection.h"

namespace stillgreen::postgres {

/// A user's own query, opened in a read-only transaction that is never committed. The server refuses anything
/// but one statement that only reads, and stops the query at the deadline. Values come as text, in formats
/// that no setting of the server or the role changes. Failures are thrown as a Refusal.
class ReadOnlyQuery {
public:
    /// `connection` must outlive the query, and can be used for nothing else afterwards. `zone` is the
    /// session's time zone, or empty for the server's own choice.
    ReadOnlyQuery(Connection& connection, const std::string& sql, const std::vector<Parameter>& parameters,
                  std::string_view zone, Deadline deadline);

    std::vector<Column> columns();
    void forEachRow(const Connection::Visitor& visit);

private:
    /// The connection, with the time that is left as its timeout.
    Connection& timed();
    Duration left() const { return std::max(deadline_.left(), tick); }

    Connection& connection_;
    Deadline deadline_;
};

} // namespace stillgreen::postgres
