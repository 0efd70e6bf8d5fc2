#include "app/sources/importing.h"

#include "app/present/readings.h"
#include "app/workspace/workspace.h"
#include "core/base/text.h"
#include "core/json/array.h"
#include "snapshots/evidence_file.h"
#include "snapshots/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <unordered_set>

namespace stillgreen {
namespace {

Page importPage(const Imported& imported) {
    Page page;
    for (const Reading& reading : imported.readings) {
        if (isWorthTelling(reading))
            addReading(page, reading);
        if (!reading.linesToPaste.empty())
            page.heading("To have each job report, put its line in place of the crontab's")
                .paragraph({reading.linesToPaste.begin(), reading.linesToPaste.end()});
    }
    std::string read = "Read " + counted(imported.events, "event");
    if (imported.lanes > 0)
        read += " of " + counted(imported.lanes, "lane");
    if (!imported.appended)
        return page.line(read + ". Nothing was stored: this was a dry run.");
    return page.line(fmt::format("{}. Stored {}; the other {} were known already.", read,
                                 imported.appended->stored, imported.appended->known));
}

Json importJson(const Imported& imported) {
    const auto& appended = imported.appended;
    const std::string_view format = imported.readings.front().format;
    const bool isMixed =
        std::ranges::any_of(imported.readings, [&](const Reading& each) { return each.format != format; });
    return {{"format", isMixed ? "mixed" : format},
            {"events", imported.events},
            {"lanes", imported.lanes},
            {"runs", imported.runs},
            {"stored", appended.value_or(Appended()).stored},
            {"known", appended ? Json(appended->known) : Json()},
            {"dryRun", !appended},
            {"files", json::arrayOf(imported.readings)}};
}

Result<std::vector<IncompleteInput>> incompleteInputsIn(const Ledger& ledger) {
    std::vector<IncompleteInput> inputs;
    TRY(ledger.readAll({EventKind::Incomplete},
                       [&](Event event) { inputs.push_back(std::get<IncompleteInput>(std::move(event))); }));
    return inputs;
}

Result<std::vector<Doubt>> doubtsIn(const Ledger& ledger) {
    const Renames renames = TRY(ledger.renames());
    std::vector<Doubt> doubts;
    TRY(ledger.readAll({EventKind::Doubt}, [&](Event event) {
        Doubt& doubt = doubts.emplace_back(std::get<Doubt>(std::move(event)));
        doubt.lane = std::string(renames.currentId(doubt.lane));
    }));
    return doubts;
}

} // namespace

importers::KnownLanes knownLanesOf(const Ledger& ledger) {
    return {[&] { return emptyIfAbsent(ledger.aliases()); },
            [&](const std::vector<std::string>& lanes, Instant from) {
                return emptyIfAbsent(
                    ledger.read({.from = from, .to = never, .lanes = lanes, .withoutSources = true}));
            },
            [&] { return emptyIfAbsent(ledger.lanesWithoutRuns()); },
            [&](Instant from) { return emptyIfAbsent(ledger.listingsSince(from)); },
            [&] { return emptyIfAbsent(doubtsIn(ledger)); },
            [&] { return emptyIfAbsent(incompleteInputsIn(ledger)); }};
}

std::function<bool(const std::string&)> laneLookupIn(const Ledger& ledger) {
    return [ledger](const std::string& id) {
        return orRefuse(emptyIfAbsent(ledger.laneIds({&id, 1}))).contains(id);
    };
}

ReadOptions readingForImport(const Context& context) {
    const Options& given = context.options;
    ReadOptions options = context.reading();
    if (context.server == nullptr) {
        options.ledger = context.ledger.identity();
        return options;
    }
    options.ledger = "--server " + shellWord(given.server);
    // A link is not resolved, because a mounted file is replaced by changing one.
    if (std::error_code error; !given.caFile.empty())
        options.ledger += " --ca-file " + shellWord(std::filesystem::absolute(given.caFile, error).string());
    if (given.isInsecure)
        options.ledger += " --insecure";
    return options;
}

Result<Imported> importRead(const Ledger& ledger, std::vector<ImportedFile> files, const ReadOptions& options,
                            bool dryRun) {
    importers::Joined joined = TRY(importers::join(std::move(files), knownLanesOf(ledger)));

    Imported imported{.events = joined.events.size() + joined.listings.size() + joined.known,
                      .readings = std::move(joined.readings)};
    std::unordered_set<std::string_view> lanes;
    for (const Event& event : joined.events)
        lanes.insert(laneOf(event));
    imported.lanes = lanes.size() - lanes.count("");
    for (const Reading& reading : imported.readings)
        imported.runs += reading.runs;
    if (dryRun) {
        TRY(fleetFrom(std::move(joined.events)));
    } else {

        joined.events.insert(joined.events.end(), joined.listings.begin(), joined.listings.end());
        imported.appended = TRY(ledger.append(std::move(joined.events), options.now, options.progress));
        imported.appended->known += joined.known;
        if (const std::size_t left = imported.appended->auditLeftOut; left > 0)
            imported.readings.back().notes.push_back(fmt::format(
                "Left out {} of another audit: a chain can be imported only into a ledger that has none.",
                counted(left, "line")));
    }
    return imported;
}

Report report(const Imported& imported) {
    return {[&] { return importPage(imported); }, [&] { return importJson(imported); }};
}

Result<std::optional<SampleLedger>> ledgerOfSample(std::string_view name) {
    const Workspace sample = TRY(Workspace::ofSample(name));
    if (sample.snapshot() != nullptr)
        return std::nullopt;
    const ReadOptions options{.now = *sample.ownInstant()};
    std::vector<ImportedFile> files;
    files.push_back(TRY(readImportedFile(TextStream(TRY(sampleNamed(name)).input()), options)));
    const Ledger ledger = Ledger::inMemory();
    TRY(importRead(ledger, std::move(files), options, false));
    return SampleLedger{ledger, options.now};
}

} // namespace stillgreen
