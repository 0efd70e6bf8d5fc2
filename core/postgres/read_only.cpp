#include "core/postgres/read_only.h"

#include <fmt/format.h>

namespace stillgreen::postgres {

ReadOnlyQuery::ReadOnlyQuery(Connection& connection, const std::string& sql,
                             const std::vector<Parameter>& parameters, std::string_view zone,
                             Deadline deadline)
    : connection_(connection), deadline_(deadline) {
    // The server takes no timeout beyond 2^31 milliseconds.
    const Duration timeout = std::min<Duration>(left(), std::chrono::days(24));
    timed().execute(fmt::format("BEGIN READ ONLY; SET LOCAL statement_timeout = {}; "
                                "SET LOCAL datestyle = 'ISO, YMD'; SET LOCAL intervalstyle = 'postgres'; "
                                "SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'",
                                timeout.count()));
    if (!zone.empty())
        timed().query("SELECT set_config('timezone', $1, true)", {text(zone)});
    // Declaring a cursor makes the server refuse anything but a single statement that only reads.
    timed().query(("DECLARE observed NO SCROLL CURSOR FOR " + sql).c_str(), parameters);
}

std::vector<Column> ReadOnlyQuery::columns() {
    return timed().columnsOf("observed");
}

void ReadOnlyQuery::forEachRow(const Connection::Visitor& visit) {
    timed().execute("FETCH ALL FROM observed", visit);
}

Connection& ReadOnlyQuery::timed() {
    connection_.setTimeout(left());
    return connection_;
}

} // namespace stillgreen::postgres
