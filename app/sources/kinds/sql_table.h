#pragma once

#include "app/config/config_entry.h"
#include "core/base/deadline.h"

/// The databases that a `sql` source can ask. Each runs one statement that only reads, by a deadline, and
/// throws a Refusal otherwise.
namespace stillgreen::sources {

/// The answer to a query, as text.
class SqlTable {
public:
    struct Column {
        std::string name;
        bool mayHoldNumbers = false;
        bool lacksZone = false; ///< The column's type is a time with no zone.
    };
    using Row = std::vector<std::optional<std::string>>; ///< A NULL is an empty optional.

    std::vector<Column> columns;

    const std::vector<Row>& rows() const { return rows_; }
    /// Throws a Refusal once the table is past its limits.
    void add(Row row);

private:
    std::vector<Row> rows_;
    std::size_t bytes_ = 0;
};

/// The entry's `url` with its `password`, both read as secrets.
[[nodiscard]] std::string postgresUrlIn(ConfigEntry& settings);

/// `zone` is the session's time zone, or empty for the server's own choice.
[[nodiscard]] SqlTable selectFromPostgres(const std::string& url, const std::string& query,
                                          std::string_view zone, Deadline deadline);

[[nodiscard]] SqlTable selectFromSqlite(const std::string& path, const std::string& query, Deadline deadline);

} // namespace stillgreen::sources
