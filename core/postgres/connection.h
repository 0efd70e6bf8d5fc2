#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/postgres/attempts.h"
#include "core/postgres/binary.h"

#include <functional>
#include <memory>
#include <span>

struct pg_conn;
struct pg_result;

/// The one way to reach PostgreSQL: a thin wrapper for the parts of libpq that the ledger and the probe need.
/// Every wait has a time limit, so a silent server cannot hang the program. A Connection is for one thread at
/// a time.
namespace stillgreen::postgres {

/// One row of an answer, valid while it is being visited.
class Row {
public:
    Row(const pg_result* result, int index) : result_(result), index_(index) {}

    int columns() const;
    bool isNull(int column) const;
    std::string_view text(int column) const;
    std::int64_t integer(int column) const { return integerFrom(text(column)); }
    Instant instant(int column) const { return Instant(Duration(integer(column))); }

private:
    const pg_result* result_;
    int index_;
};

struct Column {
    std::string name;
    unsigned type = 0; ///< The type's OID.
};

/// A connection to a server. Failures are thrown as a Refusal with the code `storage`, and never show a
/// password. After a failure the connection can only be destroyed, which rolls back.
class Connection {
public:
    using Visitor = std::function<void(const Row&)>;

    /// `settings` is a URL or a list of keywords, as libpq takes them.
    Connection(const std::string& settings, Duration timeout, const HostChoice& choice = {});

    /// How long the server may stay silent at each step.
    void setTimeout(Duration timeout) { timeout_ = timeout; }

    /// Runs any number of statements. Their rows come as text.
    void execute(const std::string& sql, const Visitor& visit = {});
    /// Runs one statement. Its rows come in binary and are streamed, so a result may be of any size.
    void query(const char* sql, const std::vector<Parameter>& parameters, const Visitor& visit = {});
    /// The columns of an open cursor, even if it has no rows.
    std::vector<Column> columnsOf(const char* cursor);
    /// Runs a `COPY … FROM STDIN (FORMAT binary)`.
    void copy(const char* sql, const Values& rows);

    std::string serverVersion() const;
    /// The host that answered, as HOST:PORT.
    std::string endpoint() const;

private:
    struct Closer {
        void operator()(pg_conn* handle) const;
        void operator()(pg_result* result) const;
    };

    void await(short events, Deadline deadline) const;
    void flush();
    std::unique_ptr<pg_result, Closer> nextResult();
    void readRows(const Visitor& visit);
    void require(bool succeeded) const;

    std::unique_ptr<pg_conn, Closer> handle_;
    Duration timeout_;
};

} // namespace stillgreen::postgres
