#include "app/runner/backlog.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/events/event_kinds.h"
#include "core/json/reader.h"
#include "core/json/writer.h"
#include "core/ledger/spool_files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace stillgreen {
namespace {

Result<SpoolNote> readNote(const std::string& spoolFile) {
    json::Document document;
    TRY(document.parse(TRY(readBytes(noteFileOf(spoolFile)))));
    const json::Value root = document.root();
    const auto text = [&](std::string_view key) { return std::string(root.textAt(key)); };
    return catching([&] {
        return SpoolNote{.destination = text("destination"),
                         .server = {text("url"), text("urlFile"), text("caFile"), root.flagAt("usesToken"),
                                    root.flagAt("isInsecure"), text("tokenHash")},
                         .reason = text("reason"),
                         .isSetAside = root.flagAt("isSetAside"),
                         .wasNamed = root.flagAt("wasNamed"),
                         .home = text("home")};
    });
}

Json spooledJson(const SpooledReport& spooled) {
    Json object{{"file", spooled.file},
                {"lane", nullptr},
                {"outcome", nullptr},
                {"at", nullptr},
                {"destination", textOrNull(spooled.note.destination)},
                {"reason", spooled.reason()}};
    if (!spooled.event)
        return object;
    object["at"] = toJson(instantOf(*spooled.event));
    if (const auto* run = std::get_if<Run>(&*spooled.event)) {
        object["lane"] = run->lane;
        if (run->endedAt)
            object["outcome"] = nameOf(run->outcome);
    }
    return object;
}

std::vector<std::string> spooledLines(const Backlog& backlog, bool setAside) {
    constexpr std::size_t mostShown = 20;
    std::vector<std::string> lines;
    for (const SpooledReport& spooled : backlog) {
        if (spooled.isSetAside() != setAside)
            continue;
        std::string& line = lines.emplace_back(spooled.inWords());
        if (!spooled.note.destination.empty())
            line += ", for " + spooled.note.destination;
        line += ", in " + spooled.file;
        if (const std::string reason = spooled.reason(); !reason.empty())
            line += fmt::format(" ({})", reason);
    }
    if (const std::size_t count = lines.size(); count > mostShown) {
        lines.resize(mostShown);
        lines.push_back(fmt::format("{} older ones, which --json lists", count - mostShown));
    }
    return lines;
}

} // namespace

std::string SpooledReport::reason() const {
    return event ? note.reason : event.error().message;
}

std::string SpooledReport::inWords() const {
    if (!event)
        return "a report that cannot be read";

    std::string_view what = nameOf(kindOf(*event));
    if (const auto* run = std::get_if<Run>(&*event))
        what = run->endedAt ? nameOf(run->outcome) : "started";
    return fmt::format("{}: {} at {}", laneOf(*event), what, formatInstant(instantOf(*event)));
}

Backlog readBacklog(const std::vector<std::string>& files) {
    Backlog backlog;
    for (const std::string& file : std::set(files.begin(), files.end())) {
        const SpoolNote note = readNote(file).value_or(SpoolNote());
        Result<std::optional<Event>> event = Spool::read(file);
        if (!event)
            backlog.push_back({file, fail(event.error()), note});
        else if (*event)
            backlog.push_back({file, std::move(**event), note});
    }
    std::ranges::stable_sort(backlog, std::greater(), [](const SpooledReport& spooled) {
        return spooled.event ? instantOf(*spooled.event) : never;
    });
    return backlog;
}

Backlog backlogOfUser(const Ledger& ledger) {
    const std::vector<std::string> ofLedger = spoolOfLedger(ledger.path()).files();
    std::vector<std::string> files = spoolFilesOfUser();
    files.insert(files.end(), ofLedger.begin(), ofLedger.end());
    Backlog backlog = readBacklog(files);
    for (SpooledReport& spooled : backlog)
        if (std::ranges::binary_search(ofLedger, spooled.file))
            spooled.note.destination = ledger.identity();
    // Reports that were spooled in /tmp under another $HOME belong to that home folder's backlog.
    std::erase_if(backlog, [&](const SpooledReport& spooled) {
        return isTemporarySpoolFile(spooled.file) && spooled.note.destination != ledger.identity() &&
               !spooled.note.home.empty() && spooled.note.home != homeFolder();
    });
    return backlog;
}

void writeNote(const std::string& spoolFile, SpoolNote note) {
    if (note.home.empty())
        note.home = homeFolder();
    Json object{{"destination", note.destination}, {"url", note.server.url}, {"urlFile", note.server.urlFile},
                {"caFile", note.server.caFile},    {"reason", note.reason},  {"isSetAside", note.isSetAside},
                {"wasNamed", note.wasNamed},       {"home", note.home}};
    if (const ServerAddress& server = note.server; server.usesToken)
        object.update(
            {{"usesToken", true}, {"isInsecure", server.isInsecure}, {"tokenHash", server.tokenHash}});
    std::ignore = replaceFile(noteFileOf(spoolFile), json::compact(object) + '\n', Readers::OwnerOnly);
    // Another process may have delivered the report meanwhile, and its key must not be left behind.
    if (stampOf(spoolFile).empty())
        Spool::remove(spoolFile);
}

Report report(const Backlog& backlog) {
    return {
        [&] {
            Page page;
            page.bullets("Waiting to be delivered", spooledLines(backlog, false))
                .bullets("Set aside", spooledLines(backlog, true));
            std::vector<Line> advice;
            if (!backlog.empty())
                advice.emplace_back("`stillgreen flush` tries to deliver them now.");
            if (std::ranges::any_of(backlog, &SpooledReport::isSetAside))
                advice.emplace_back(
                    "Give it --to-file, --server or --db for those that need another destination or key, or "
                    "--discard to delete what is set aside.");
            page.paragraph(std::move(advice));
            return page;
        },
        [&] {
            Json lists{{"waiting", Json::array()}, {"setAside", Json::array()}};
            for (const SpooledReport& spooled : backlog)
                lists[spooled.isSetAside() ? "setAside" : "waiting"].push_back(spooledJson(spooled));
            return lists;
        }};
}

} // namespace stillgreen
