#include "ui/start.h"

#include "app/operation/common_parameters.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "ui/main_window.h"
#include "ui/sign_in.h"
#include "ui/text.h"

#include <QCommandLineParser>

namespace stillgreen::ui {
namespace {

template <Named Enum>
Result<Enum> chosenAs(const std::string& text, const char* option) {
    return parseChoice<Enum>(text).map_error([&](const Problem& problem) { return atPath(problem, option); });
}

Result<QSize> parseSize(const QString& text) {
    constexpr QSize largest(8192, 8192);
    const QSize size(text.section('x', 0, 0).toInt(), text.section('x', 1).toInt());
    if (size.expandedTo(MainWindow::smallest).boundedTo(largest) != size)
        return fail(
            {.message = "expected a size from 900x480 to 8192x8192, found " + inQuotes(text.toStdString()),
             .where = {.path = "--size"}});
    return size;
}

Result<ReadOptions> readingOf(const QCommandLineParser& parser) {
    Request given;
    for (const Parameter& flag : withReadingFlags({zoneOption(), encodingOption()}))
        if (const QString name = qt(flag.name.substr(2)); parser.isSet(name))
            for (const QString& value : flag.value.empty() ? QStringList("") : parser.values(name))
                TRY(flag.argument.read(given, value.toStdString(), flag.name));
    return given.options.reading;
}

Result<std::optional<Origin>> originOf(const QCommandLineParser& parser) {
    if (parser.isSet("server") && parser.isSet("db"))
        return fail(ProblemCode::Usage, "--db and --server do not go together");
    std::vector<std::string> paths;
    for (const QString& path : parser.positionalArguments())
        paths.push_back(path.toStdString());
    if (!paths.empty())
        return Origin::ofPaths(std::move(paths));
    if (parser.isSet("sample"))
        return Origin{Origin::Kind::Sample, {parser.value("sample").toStdString()}};
    if (parser.isSet("server"))
        return TRY(originOfServer(parser.value("server").toStdString()));
    if (const std::string url = environmentValue("STILLGREEN_SERVER"); !url.empty() && !parser.isSet("db"))
        return TRY(originOfServer(url));

    const Ledger ledger(parser.value("db").toStdString());
    const Result<void> readable = ledger.requireReadable();
    if (!parser.isSet("db") && !readable && readable.error().code == ProblemCode::NoLedger)
        return std::nullopt;
    return Origin{Origin::Kind::Ledger, {ledger.location()}};
}

} // namespace

Result<Start> parseStart(const QStringList& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Shows what the evidence supports, beside what the dashboard says.\n"
        "Example: stillgreen-console snapshot.json --screenshot overview.png --theme dark");
    parser.addPositionalArgument(
        "FILE",
        "Files, a folder of Markdown, a ledger, or a server's URL. By default your ledger, if you have one.",
        "[FILE...]");
    parser.addOptions(
        {{"db", "Open this ledger.", "FILE"},
         {"server", "Open the server at this URL. By default $STILLGREEN_SERVER.", "URL"},
         {"ca-file", "A CA bundle for verifying a server.", "FILE"},
         {"insecure", "Let a token leave this machine without TLS."},
         {"sample", "Open a built-in sample, such as fleet.", "NAME"},
         {"as-of", "The instant to show, or now.", "TIME"},
         {"tz", "The zone of times that lack one, and in which times are shown.", "ZONE"},
         {"encoding", "Of files with no byte order mark, such as windows-1252. By default UTF-8.", "NAME"},
         {"page",
          "overview, incidents, lane, evidence, decisions, audit, compare, dashboards, connections or "
          "welcome.",
          "PAGE"},
         {"show-lane", "Open the page of this lane.", "ID"},
         {"tab", "Of that page: runs, plots, graph, hosts or runbook.", "TAB"},
         {"query", "What the Evidence page searches for.", "TEXT"},
         {"theme", "light or dark.", "THEME"},
         {"size", "The window's size, from 900x480.", "WxH"},
         {"screenshot", "Draw the window into this file, with no display, and exit.", "OUT.png"}});
    for (const Parameter& flag : withReadingFlags({}))
        parser.addOption({qt(flag.name.substr(2)), qt(flag.help), qt(flag.value)});
    parser.addHelpOption();
    parser.addVersionOption();
    if (!parser.parse(arguments))
        return fail(ProblemCode::Usage, parser.errorText().toStdString(), "See `stillgreen-console --help`.");
    parser.process(arguments);

    const auto text = [&](const char* option) { return parser.value(option).toStdString(); };
    std::optional<Origin> origin = TRY(originOf(parser));
    Start start{.origin = std::move(origin),
                .query = parser.value("query"),
                .screenshot = parser.value("screenshot")};
    start.ledger = text("db");
    start.connection = {.caFile = text("ca-file"), .isInsecure = parser.isSet("insecure")};
    start.lane = text("show-lane");
    start.reading = TRY(readingOf(parser));
    start.now = text("as-of") == "now";
    if (parser.isSet("as-of") && !start.now)
        start.asOf = TRY(parseInstant(text("as-of"), start.reading.assumedZone()));
    if (parser.isSet("page"))
        start.page = TRY(chosenAs<PageId>(text("page"), "--page"));
    if (parser.isSet("tab"))
        start.tab = TRY(chosenAs<LaneTab>(text("tab"), "--tab"));
    if (parser.isSet("theme"))
        start.theme = TRY(chosenAs<Theme>(text("theme"), "--theme"));
    if (parser.isSet("size"))
        start.size = TRY(parseSize(parser.value("size")));
    return start;
}

} // namespace stillgreen::ui
