#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/ledger/ledger.h"
#include "core/ledger/sqlite.h"
#include "evals/bench/corpus.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"
#include "evals/harness/home.h"
#include "retrieval/ranking.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <xapian.h>

#include <filesystem>
#include <thread>

namespace stillgreen::bench {
namespace {

using Words = std::vector<std::string>;

constexpr int top = 20;

/// Contentless, so that its file holds the index and nothing else; and with no journal to slow it.
void buildFts5(const std::string& path, std::span<const Record> records) {
    sqlite::Connection db(path, sqlite::Connection::Mode::ReadWrite, {});
    db.execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536; BEGIN;"
        "CREATE VIRTUAL TABLE records USING fts5(title, tags, summary, content, claims, content = '')");
    for (const Record& record : records)
        db.run("INSERT INTO records VALUES (?, ?, ?, ?, ?)", record.title, record.tags.front(),
               record.summary, record.content, record.claims.front().text);
    db.execute("COMMIT");
}

/// With the fields' weights as term frequencies and no positions, which is how Xapian is quickest.
Xapian::Database buildXapian(const std::string& path, std::span<const Record> records) {
    Xapian::WritableDatabase database(path, Xapian::DB_CREATE | Xapian::DB_NO_TERMLIST | Xapian::DB_NO_SYNC |
                                                Xapian::DB_DANGEROUS);
    for (const Record& record : records) {
        Xapian::Document document;
        retrieval::forEachText(record, [&](std::size_t field, std::string_view text) {
            for (const std::string_view word : split(text, " "))
                document.add_term(std::string(word),
                                  static_cast<Xapian::termcount>(retrieval::fieldWeights.at(field)));
        });
        document.set_data(record.id + ' ' + record.title + ' ' + record.summary);
        database.add_document(document);
    }
    database.close();
    return Xapian::Database(path);
}

std::string recordsFile(std::span<const Record> records) {
    std::string text = "[";
    for (const Record& record : records)
        text.append(json::compact(toJson(record))) += ',';
    text.back() = ']';
    return text;
}

/// The time of each query, after one pass over them all to warm the caches.
std::vector<double> latencies(std::span<const Words> queries,
                              const std::function<std::size_t(const Words&)>& run) {
    std::ranges::for_each(queries, run);
    std::vector<double> seconds;
    for (const Words& query : queries)
        seconds.push_back(secondsOf([&] { benchmark::DoNotOptimize(run(query)); }));
    return seconds;
}

void measureQueries(benchmark::State& state, std::string_view size, const retrieval::Index& index,
                    const Xapian::Database& xapian, const std::string& fts5File) {
    Corpus corpus;
    std::vector<Words> queries(1000);
    std::ranges::generate(queries, [&] { return corpus.query(); });

    const auto ours = latencies(queries, [&, asOf = Corpus::asOf()](const Words& query) {
        return rank(index,
                    {orRefuse(retrieval::Query::parse(fmt::to_string(fmt::join(query, " ")))), asOf, top})
            .size();
    });
    Xapian::Enquire enquire(xapian);
    enquire.set_weighting_scheme(Xapian::BM25Weight(retrieval::k1, 0, 1, retrieval::b, 0.5));
    const auto theirs = latencies(queries, [&](const Words& query) {
        enquire.set_query({Xapian::Query::OP_OR, query.begin(), query.end()});
        return enquire.get_mset(0, top).size();
    });
    record(state, {fmt::format("query p50, {}", size), quantile(ours, 0.5), "Xapian", quantile(theirs, 0.5)});
    record(state,
           {fmt::format("query p99, {}", size), quantile(ours, 0.99), "Xapian", quantile(theirs, 0.99)});

    // FTS5 scores every match, so a few queries are all that there is time for.
    constexpr std::size_t few = 30;
    sqlite::Connection db(fts5File, sqlite::Connection::Mode::ReadWrite, {});
    const auto fts5 = latencies(std::span(queries).first(few), [&](const Words& query) {
        return db.integer("SELECT count(*) FROM (SELECT rowid FROM records WHERE records MATCH ? ORDER BY "
                          "bm25(records, 5, 4, 3, 1, 1) LIMIT ?)",
                          fmt::to_string(fmt::join(query, " OR ")), std::int64_t{top});
    });
    record(state, {fmt::format("first {} queries p50, {}", few, size),
                   quantile({ours.begin(), ours.begin() + few}, 0.5), "FTS5", quantile(fts5, 0.5)});
}

void measureSearch(benchmark::State& state, int count, std::string_view size, int rounds) {
    const harness::Home scratch;
    const auto records = std::make_shared<const std::vector<Record>>(Corpus().records(count));
    const std::string file = scratch.write("records.json", recordsFile(*records));
    const std::string query = fmt::to_string(fmt::join(Corpus().query(), " "));

    retrieval::Index index;
    const auto seconds =
        medianSeconds(rounds, {[&] { buildFts5(scratch.write("fts5.db", ""), *records); },
                               [&] { index = retrieval::Index().with(records); },
                               [&] {
                                   std::filesystem::remove_all(scratch.path(".cache"));
                                   runToSuccess(scratch.launch({"search", query, "--in", file}));
                               }});
    record(state, {fmt::format("index build, {}", size), seconds[1], "FTS5's build", seconds[0]});
    record(state, {fmt::format("index memory, {}", size), static_cast<double>(index.bytes()), "FTS5's file",
                   static_cast<double>(std::filesystem::file_size(scratch.path("fts5.db"))), Unit::Bytes});
    record(state, {fmt::format("a first search --in, {}", size), seconds[2], "FTS5's build", seconds[0]});
    measureQueries(state, size, index, buildXapian(scratch.path("xapian"), *records),
                   scratch.path("fts5.db"));
}

void measureSecondSearch(benchmark::State& state) {
    const harness::Home home;
    Corpus corpus;
    std::vector<Record> records = corpus.records(100'000);
    home.write("records.json", recordsFile(records));
    buildXapian(home.path("xapian"), records);
    std::vector<Event> versions;
    for (Record& each : records) {
        each.receipt = {each.id + ".md", std::string(64, '0'), 1};
        versions.emplace_back(
            RecordVersion{each.id, Corpus::asOf(), "bench", std::make_shared<const Record>(each)});
    }
    orRefuse(Ledger(home.path("records.db")).append(std::move(versions), clockNow()));

    // Each round has a query of its own, which all three are asked.
    Words query = corpus.query();
    const auto ours = [&](const char* flag, const char* source) {
        return [&, flag, source] {
            runToSuccess(home.launch({"search", fmt::to_string(fmt::join(query, " ")), flag, source,
                                      "--as-of", formatInstant(Corpus::asOf())}));
        };
    };
    const auto xapian = [&] {
        harness::Launch launch = home.launch(query);
        launch.arguments.front() = home.path("xapian");
        launch.arguments.insert(launch.arguments.begin(), harness::programPath("stillgreen-bench-xapian"));
        runToSuccess(launch);
    };
    const auto seconds = medianSeconds(201, {ours("--in", "records.json"), ours("--db", "records.db"), xapian,
                                             [&] { query = corpus.query(); }});
    record(state,
           {"a second search of 100,000 records, from a file", seconds[0], "Xapian's process", seconds[2]});
    record(state, {"the same from the ledger", seconds[1], "Xapian's process", seconds[2]});
}

void measureRunSearch(benchmark::State& state) {
    const harness::Home home;
    std::vector<double> medians;
    for (const int runsPerLane : {100, 1000}) {
        const std::string path = home.path(std::to_string(runsPerLane));
        runToSuccess(
            home.launch({"import", home.write("runs.jsonl", hourlyHistory(runsPerLane, 100)), "--db", path}));
        std::vector<double> seconds;
        for (int hour = 1; hour <= 21; ++hour) {
            std::vector<Event> runs;
            for (int lane = 0; lane < 100; ++lane)
                runs.emplace_back(runOf(lane, -hour, lastDue() + std::chrono::hours(hour)));
            orRefuse(Ledger(path).append(std::move(runs), clockNow()));
            seconds.push_back(secondsOf([&] {
                runToSuccess(home.launch({"search", "failed", "--db", path}));
            }));
        }
        medians.push_back(quantile(seconds, 0.5));
    }
    record(state,
           {"a search after each of 100 lanes has run, 100,000 runs", medians[1], "10,000 runs", medians[0]});
}

void measureRunSearchMemory(benchmark::State& state) {
    const harness::Home home;
    const auto peakOfFirstSearch = [&](int lanes) {
        const std::string path = home.path(std::to_string(lanes));
        runToSuccess(
            home.launch({"import", home.write("runs.jsonl", hourlyHistory(365, lanes)), "--db", path}));
        // A child of this process would start with this one's high-water mark, so GNU time stands between.
        harness::Launch launch = home.launch({"search", "failed", "--db", path});
        launch.arguments.insert(launch.arguments.begin(), {"time", "--format=%M"});
        const harness::Finished done = harness::runProcess(launch);
        if (done.status != 0)
            throw std::runtime_error(done.err);
        return 1024.0 * static_cast<double>(parseInteger(words(done.err).back()).value());
    };
    record(state, {"a first search of 5,000 lanes with 365 runs each, peak memory", peakOfFirstSearch(5000),
                   "500 lanes", peakOfFirstSearch(500), Unit::Bytes});
}

void measurePageSearch(benchmark::State& state) {
    const harness::Home home;
    Corpus corpus;
    const auto pathOf = [](int page) {
        return fmt::format("docs/{}/{}/page-{}.md", page / 500, page / 25 % 20, page);
    };
    for (int number = 0; const Record& page : corpus.records(10'000))
        home.write(pathOf(number++),
                   fmt::format("---\ntitle: {}\ntags: [{}]\n---\n{}\n\n## {}\n\n{}\n", page.title,
                               page.tags.front(), page.summary, page.claims.front().text, page.content));
    const auto git = [&](Words arguments) {
        harness::Launch launch = home.launch({});
        launch.arguments = std::move(arguments);
        launch.arguments.insert(launch.arguments.begin(), {"git", "-C", "docs", "-c", "user.name=b", "-c",
                                                           "user.email=b@example.com", "-c", "gc.auto=0"});
        runToSuccess(launch);
    };
    // Git reads every file that is as new as its index, which would flatter us.
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    git({"init", "-q"});
    git({"add", "."});
    git({"commit", "-q", "-m", "Pages"});

    const auto search = [&] {
        runToSuccess(home.launch({"search", fmt::to_string(fmt::join(corpus.query(), " ")), "--in", "docs"}));
    };
    const auto status = [&] { git({"status", "--short"}); };
    const auto unchanged = medianSeconds(51, {search, status});
    record(state, {"a second search of 10,000 pages", unchanged[0], "git status", unchanged[1]});
    int edits = 0;
    const auto edit = [&] { home.write(pathOf(++edits * 97), "# Edited\n\n" + corpus.query().front()); };
    record(state, {"the same after one edit", medianSeconds(51, {edit, search})[1],
                   "git status, with no edit", unchanged[1]});
}

const bool searchAdded =
    add("search/second", measureSecondSearch) && add("search/runs", measureRunSearch) &&
    add("search/memory", measureRunSearchMemory) && add("search/pages", measurePageSearch) &&
    add("search/100k",
        [](benchmark::State& state) { measureSearch(state, 100'000, "100,000 records", 3); }) &&
    add("search/1M",
        [](benchmark::State& state) { measureSearch(state, 1'000'000, "1,000,000 records", 1); });

} // namespace
} // namespace stillgreen::bench
