#include "app/present/readings.h"

#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/json/array.h"

#include <fmt/format.h>

namespace stillgreen {

std::string readingInWords(const Reading& reading) {
    std::vector<std::string> gave;
    if (reading.lanes > 0)
        gave = {counted(reading.lanes, "lane"), counted(reading.runs, "run")};
    if (reading.dashboards > 0)
        gave.push_back(counted(reading.dashboards, "dashboard"));
    if (reading.entries > 0)
        gave.push_back(counted(reading.entries, "change") + " to facts and decisions");
    return fmt::format("{}: read as {}, with {}.", reading.file, reading.title,
                       textOr(listed(gave), "no lane"));
}

std::vector<std::string> remarksOn(const Reading& reading) {
    std::vector<std::string> remarks = reading.notes;
    for (const Problem& problem : reading.skipped)
        remarks.push_back("Skipped " + describe(problem));
    return remarks;
}

bool isWorthTelling(const Reading& reading) {
    return reading.format != "events" || !reading.notes.empty() || !reading.skipped.empty();
}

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

} // namespace stillgreen
