#include "app/sources/kinds/sql_table.h"

#include "app/sources/fetch.h"
#include "core/base/limits.h"
#include "core/net/url.h"
#include "core/postgres/read_only.h"
#include "core/postgres/url.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cstring>

namespace stillgreen::sources {
namespace {

constexpr std::size_t mostRows = 100'000;
constexpr const char* whatAQueryIs = "The query has to be one SELECT that only reads.";

SqlTable::Column columnFrom(postgres::Column column) {
    // These are the OIDs of int8, int2, int4, float4, float8 and numeric, and of timestamp.
    constexpr std::array numbers{20U, 21U, 23U, 700U, 701U, 1700U};
    constexpr unsigned timestamp = 1114;
    return {std::move(column.name), std::ranges::count(numbers, column.type) > 0, column.type == timestamp};
}

/// A user's SQLite database, opened to be read and for nothing else.
class SqliteReader {
public:
    SqliteReader(std::string path, Deadline deadline) : path_(std::move(path)), deadline_(deadline) {
        // A URI with an absolute path keeps a file name such as `:memory:` from having a special meaning.
        const std::string uri = "file://" + percentEncoded(realPath(path_));
        sqlite3* handle = nullptr;
        const int status =
            sqlite3_open_v2(uri.c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
        handle_.reset(handle);
        if (status != SQLITE_OK)
            refuse();
        sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
        // SQLite would take a misspelt "column" for a string.
        sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
        sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
        sqlite3_busy_timeout(
            handle, static_cast<int>(std::min<Duration>(deadline.left(), std::chrono::hours(1)).count()));
        sqlite3_progress_handler(
            handle, 1000, [](void* until) { return static_cast<Deadline*>(until)->passed() ? 1 : 0; },
            &deadline_);
    }

    SqlTable select(const std::string& query) {
        const char* rest = query.c_str();
        const Statement statement = prepareNext(rest);
        const int width = sqlite3_column_count(statement.get());
        if (width == 0 || sqlite3_stmt_readonly(statement.get()) == 0)
            failPoll("the query is not a SELECT", whatAQueryIs);
        if (prepareNext(rest))
            failPoll("the query has several statements", whatAQueryIs);

        SqlTable table;
        for (int column = 0; column < width; ++column)
            table.columns.push_back({sqlite3_column_name(statement.get(), column), true});
        for (int status = 0; (status = sqlite3_step(statement.get())) != SQLITE_DONE;) {
            if (status != SQLITE_ROW)
                refuse();
            SqlTable::Row row;
            for (int column = 0; column < width; ++column)
                row.push_back(cellOf(statement.get(), column));
            table.add(std::move(row));
        }
        return table;
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    /// Compiles the first statement of `sql`, and moves past it. Null if only comments are left.
    Statement prepareNext(const char*& sql) {
        sqlite3_stmt* statement = nullptr;
        if (sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, &sql) != SQLITE_OK)
            refuse();
        return {statement, sqlite3_finalize};
    }

    static std::optional<std::string> cellOf(sqlite3_stmt* statement, int column) {
        const int type = sqlite3_column_type(statement, column);
        if (type == SQLITE_NULL)
            return std::nullopt;
        // SQLite's own text for a real number keeps only 15 digits.
        if (type == SQLITE_FLOAT)
            return fmt::to_string(sqlite3_column_double(statement, column));
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
        return std::string(std::string_view(bytes, sqlite3_column_bytes(statement, column)));
    }

    [[noreturn]] void refuse() const {
        const int status = sqlite3_errcode(handle_.get());
        if (status == SQLITE_INTERRUPT)
            failPoll("the database did not answer within the source's timeout");
        std::string cause = sqlite3_errmsg(handle_.get());
        if (const int system = sqlite3_system_errno(handle_.get()); status == SQLITE_CANTOPEN && system != 0)
            cause += fmt::format(" ({})", std::strerror(system));
        failPoll(fmt::format("SQLite, reading {}: {}", path_, cause));
    }

    std::string path_;
    Deadline deadline_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

} // namespace

void SqlTable::add(Row row) {
    for (const std::optional<std::string>& cell : row)
        bytes_ += sizeof cell + (cell ? cell->size() : 0);
    if (rows_.size() == mostRows || bytes_ > limits::answerBytes)
        throw Refusal({.code = ProblemCode::Limit,
                       .message = "the query gives more than 100,000 rows or 256 MiB",
                       .help = "Select the newest time with max(), or only recent rows."});
    rows_.push_back(std::move(row));
}

std::string postgresUrlIn(ConfigEntry& settings) {
    std::string url = settings.secret("url");
    if (!postgres::isUnambiguous(url))
        settings.entry().at("url").refuse("it is not clear which part of this is the password",
                                          "Give the password under its own key.");
    if (const std::string password = settings.optionalSecret("password"); !password.empty())
        url += (contains(url, "?") ? "&password=" : "?password=") + http::pathSegment(password);
    return url;
}

SqlTable selectFromPostgres(const std::string& url, const std::string& query, std::string_view zone,
                            Deadline deadline) {
    if (!url.starts_with("postgresql://") && !url.starts_with("postgres://"))
        failPoll("the source's url does not begin with postgresql://",
                 "For SQLite, give path in place of url. For another database, have a source of the kind "
                 "command run its client.");
    postgres::Connection connection(url,
                                    std::clamp<Duration>(deadline.left(), tick, std::chrono::seconds(30)));
    SqlTable table;
    Result<void> read = catching([&] {
        postgres::ReadOnlyQuery selection(connection, query, {}, zone, deadline);
        std::ranges::transform(selection.columns(), std::back_inserter(table.columns), columnFrom);
        selection.forEachRow([&](const postgres::Row& row) {
            SqlTable::Row cells(table.columns.size());
            for (int column = 0; column < row.columns(); ++column)
                if (!row.isNull(column))
                    cells.at(column) = row.text(column);
            table.add(std::move(cells));
        });
    });
    if (!read && deadline.passed())
        failPoll("the database did not answer within the source's timeout");
    if (!read && read.error().help.empty())
        read.error().help = whatAQueryIs;
    orRefuse(std::move(read));
    return table;
}

SqlTable selectFromSqlite(const std::string& path, const std::string& query, Deadline deadline) {
    return SqliteReader(path, deadline).select(query);
}

} // namespace stillgreen::sources
