#include "core/json/writer.h"
#include "evals/harness/database.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using namespace std::chrono_literals;

struct SqlSource : LocalSource {
    Json entry{{"kind", "sql"}, {"lane", "load"}};

    void ask(const std::string& query) {
        entry["query"] = query;
        box.use(entry.dump());
    }

    /// The ends of the lane's runs after a poll, newest first.
    std::string syncedEnds(const std::string& lane = "load") const {
        box.must({"sync"});
        return box.ask({"runs", lane}, {"/runs/*/endedAt"});
    }

    void expectRefused(const std::string& query, const std::string& words) {
        SCOPED_TRACE(query);
        ask(query);
        box.expectFailedPoll(words);
    }
};

struct PostgresSource : SqlSource {
    harness::Database database;

    void SetUp() override {
        entry["url"] = database.url();
        database.execute("CREATE TABLE orders (shop text, loaded_at timestamptz); CREATE SEQUENCE numbers");
    }
};

TEST_F(PostgresSource, EachNewEndIsARunAndNoRowOrANullIsNone) {
    box.must({"lane", "add", "load", "--every", "1d", "--require", "rows >= 2"});
    ask("SELECT loaded_at AS ended_at FROM orders");
    EXPECT_EQ(box.syncedReasons(), "load=new source/s=succeeded");
    ask("SELECT max(loaded_at) AS ended_at, count(*) AS rows FROM orders; -- the nightly load");
    EXPECT_EQ(box.syncedReasons(), "load=new source/s=succeeded");

    const std::string first = ago(2h);
    const std::string second = ago(1h);
    database.execute(fmt::format("INSERT INTO orders VALUES ('a', '{}')", first));
    EXPECT_EQ(box.syncedReasons(), "load=unmet source/s=succeeded");
    database.execute(fmt::format("INSERT INTO orders VALUES ('a', '{}')", second));
    EXPECT_EQ(box.syncedReasons(), "load=succeeded source/s=succeeded");
    // Old rows leave the query's window, which changes the count and is no new run.
    database.execute(fmt::format("DELETE FROM orders WHERE loaded_at = '{}'", first));
    EXPECT_EQ(box.sync(), "s: 1 lane, and nothing new.\n");
    EXPECT_EQ(syncedEnds(), second + ' ' + first);
    database.crash();
    box.expectFailedPoll("refused");
}

TEST_F(PostgresSource, WithALaneColumnEachRowIsALaneAndOneBadRowCostsNoOther) {
    entry["prefix"] = "shop/";
    ask("SELECT shop::char(8) AS lane, max(loaded_at) AS ended_at FROM orders GROUP BY shop");
    EXPECT_EQ(box.syncedReasons(), "source/s=succeeded");
    database.execute("INSERT INTO orders VALUES ('a', now()), ('b', NULL), ('c', now() + '1 day'), "
                     "('d', 'infinity'), ('e', '-infinity')");
    EXPECT_EQ(
        box.syncedReasons(),
        "shop/a=succeeded shop/b=new shop/c=unobserved shop/d=unobserved shop/e=new source/s=succeeded");
    EXPECT_EQ(box.sync(), "s: 5 lanes, and nothing new.\n");

    // A lane whose row has left the window is missed, also when no row at all is left.
    box.must({"lane", "set", "shop/a", "--every", "1s", "--grace", "1s"});
    database.execute("DELETE FROM orders");
    EXPECT_TRUE(eventually([&] { return contains(box.syncedReasons(), "shop/a=missed"); })) << box.reasons();
    database.execute("INSERT INTO orders VALUES ('c', now())");
    EXPECT_THAT(box.syncedReasons(), HasSubstr("shop/c=succeeded"));
    database.execute("INSERT INTO orders VALUES (NULL, now())");
    box.expectFailedPoll("has no lane");
}

TEST_F(PostgresSource, OnlyFiniteNumbersAreMetricsSoAConditionOnAnyOtherIsUnmet) {
    box.must({"lane", "add", "load", "--require", "ratio != 0"});
    ask("SELECT now() AS ended_at, 'NaN'::float8 AS ratio, 'Infinity'::numeric AS most, NULL::int AS none, "
        "1.5::numeric AS mean, 1e20::float8 AS big, 7::int2 AS small, '12' AS code, true AS done");
    EXPECT_EQ(box.syncedReasons(), "load=unmet source/s=succeeded");
    EXPECT_EQ(Json::parse(box.must({"runs", "load", "--json"}))["runs"][0]["metrics"],
              Json({{"big", 1e20}, {"mean", 1.5}, {"small", 7}}));
}

TEST_F(PostgresSource, ATimeWithNoZoneIsRefusedUntilTheSourceNamesOne) {
    database.execute(
        "ALTER ROLE postgres SET timezone = 'Asia/Kolkata'; ALTER ROLE postgres SET datestyle = 'SQL, DMY'");
    ask("SELECT '2026-03-04 01:00Z'::timestamptz AS ended_at");
    EXPECT_EQ(syncedEnds(), "2026-03-04T01:00:00Z");
    expectRefused("SELECT NULL::timestamp AS ended_at", "tz: UTC");
    entry["tz"] = "Europe/Berlin";
    // The clocks showed the first of these twice. The second is turned into a local time by the session.
    ask("SELECT '2025-10-26 02:30'::timestamp AS ended_at UNION SELECT '2026-07-01 "
        "10:00Z'::timestamptz::timestamp");
    EXPECT_EQ(syncedEnds(), "2026-07-01T10:00:00Z 2026-03-04T01:00:00Z 2025-10-26T00:30:00Z");
}

TEST_F(PostgresSource, AQueryThatWritesHangsOrHasNoClearAnswerFailsThePoll) {
    database.execute("INSERT INTO orders VALUES ('a', now()); CREATE FUNCTION wipe() RETURNS timestamptz "
                     "LANGUAGE sql AS 'DELETE FROM orders; SELECT now()'");
    ask("SELECT max(loaded_at) AS ended_at FROM orders");
    box.must({"sync"});
    expectRefused("DELETE FROM orders RETURNING loaded_at AS ended_at", "one SELECT");
    expectRefused("SELECT now() AS ended_at; COMMIT; DELETE FROM orders", "multiple commands");
    expectRefused("WITH d AS (DELETE FROM orders RETURNING *) SELECT loaded_at AS ended_at FROM d",
                  "data-modifying");
    expectRefused("SELECT wipe() AS ended_at", "read-only transaction");
    expectRefused("SELECT now() AS ended_at, nextval('numbers')", "read-only transaction");
    EXPECT_EQ(database.execute("SELECT count(*) FROM orders"), "1");

    expectRefused("SELECT max(loaded_at) FROM orders", "no column ended_at");
    expectRefused("SELECT now() AS ended_at, 1 + 1", "Name it with AS");
    expectRefused("SELECT now() AS ended_at, count(*), count(shop) FROM orders", "two columns");
    expectRefused("SELECT now() + '1 hour' AS ended_at", "in the future");
    expectRefused("SELECT current_date AS ended_at", "no time of day");
    expectRefused("SELECT now() AS ended_at, generate_series(0, 1) AS rows", "different numbers");
    expectRefused("SELECT now() AS ended_at FROM generate_series(0, 100000)", "100,000 rows");

    entry["timeout"] = "1s";
    expectRefused("SELECT now() AS ended_at FROM pg_sleep(600)", "timeout");
    EXPECT_TRUE(eventually([&] {
        return database.execute("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "0";
    }));
}

TEST_F(PostgresSource, NoPasswordIsShownOrStored) {
    database.execute("CREATE ROLE reader LOGIN PASSWORD 'p@ss/s3cret'");
    ask("SELECT now() AS ended_at");
    box.must({"sync"});
    const std::string host = fmt::format("127.0.0.1:{}/postgres", database.port());
    for (const std::string start : {"postgresql://reader:s3cret@", "postgresql://reader:%zzs3cret@",
                                    "postgresql://reader:p@ss/s3cret@", "mysql://reader:s3cret@"}) {
        entry["url"] = start + host;
        box.use(entry.dump());
        EXPECT_NE(box.run({"sync"}).status, 0) << start;
        EXPECT_THAT(
            box.shell(
                   "exec 2>&1; stillgreen sync; stillgreen source list; stillgreen doctor; stillgreen dump")
                .out,
            Not(HasSubstr("s3cret")));
    }
    box.configure("");
    box.environment["PASSWORD"] = "p@ss/s3cret";
    box.must({"source", "add", "sql", "url=postgresql://reader@" + host, "password.env=PASSWORD",
              "query=SELECT now() AS ended_at WHERE 1=1"});
    EXPECT_THAT(box.reasons(), HasSubstr("sql=succeeded"));
}

struct SqliteSource : SqlSource {
    void SetUp() override {
        entry["path"] = "~/shop?.db";
        execute("CREATE TABLE orders (loaded_at, total); CREATE VIEW newest AS SELECT max(loaded_at) AS "
                "ended_at, "
                "sum(total) AS total FROM orders");
    }

    std::string execute(const std::string& sql) const {
        return box.shell("sqlite3 'shop?.db' " + shellWord(sql)).out;
    }
};

TEST_F(SqliteSource, ReadsTimesAsTextOrUnixTime) {
    ask("SELECT * FROM newest; -- a view");
    EXPECT_EQ(box.syncedReasons(), "load=new source/s=succeeded");
    execute("INSERT INTO orders VALUES (unixepoch('2026-07-01 10:00'), 0.1)");
    EXPECT_EQ(syncedEnds(), "2026-07-01T10:00:00Z");
    execute("INSERT INTO orders VALUES ('2026-07-02 10:00:00', 2)");
    box.expectFailedPoll("no time zone");
    entry["tz"] = "UTC";
    ask("SELECT * FROM newest");
    EXPECT_EQ(syncedEnds(), "2026-07-02T10:00:00Z 2026-07-01T10:00:00Z");
    EXPECT_EQ(box.ask({"runs", "load"}, {"/runs/*/metrics/total"}), "2.1 0.1");
}

TEST_F(SqliteSource, WritesNothingAndGivesUpInTime) {
    execute("INSERT INTO orders VALUES (unixepoch(), 1)");
    ask("SELECT * FROM newest");
    box.must({"sync"});
    expectRefused("DELETE FROM orders RETURNING loaded_at AS ended_at", "not a SELECT");
    expectRefused("SELECT * FROM newest; DELETE FROM orders", "several statements");
    expectRefused("VACUUM INTO 'copy.db'", "not a SELECT");
    expectRefused("ATTACH 'copy.db' AS copy", "not a SELECT");
    expectRefused("-- nothing", "not a SELECT");
    expectRefused("SELECT ended_at, \"totl\" FROM newest", "no such column");
    EXPECT_EQ(execute("SELECT count(*) FROM orders"), "1\n");
    entry["timeout"] = "1s";
    expectRefused(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) AS ended_at FROM n",
        "timeout");
    entry["path"] = "copy.db";
    expectRefused("SELECT * FROM newest", "No such file");
    EXPECT_FALSE(box.has("copy.db"));
}

} // namespace
} // namespace stillgreen
