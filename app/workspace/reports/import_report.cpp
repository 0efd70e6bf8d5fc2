#include "app/workspace/importing.h"
#include "app/workspace/reports/shapes.h"
#include "app/workspace/words/readings.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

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
    const auto& appended = imported.appended;
    return page.line(fmt::format("Read {}{}. {}", counted(imported.events, "event"),
                                 imported.lanes > 0 ? " of " + counted(imported.lanes, "lane") : "",
                                 appended ? fmt::format("Stored {}; the other {} were known already.",
                                                        appended->stored, appended->known)
                                          : "Nothing was stored: this was a dry run."));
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
            {"stored", appended ? appended->stored : 0},
            {"known", appended ? Json(appended->known) : Json()},
            {"dryRun", !appended},
            {"files", json::arrayOf(imported.readings)}};
}

} // namespace

void addReading(Page& page, const Reading& reading) {
    std::vector<Line> lines{readingInWords(reading)};
    for (const std::string& remark : remarksOn(reading))
        lines.emplace_back("  " + remark, Tone::Muted);
    page.paragraph(std::move(lines));
}

Json toJson(const Reading& reading) {
    return {{"file", reading.file},
            {"format", textOrNull(reading.format)},
            {"lanes", reading.lanes},
            {"runs", reading.runs},
            {"dashboards", reading.dashboards},
            {"notes", reading.notes},
            {"skipped", json::arrayOf(reading.skipped)},
            {"linesToPaste", reading.linesToPaste}};
}

Report report(const Imported& imported) {
    return {[&] { return importPage(imported); }, [&] { return importJson(imported); }};
}

} // namespace stillgreen
