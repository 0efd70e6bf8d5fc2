#include "app/runner/briefing.h"

#include "app/runner/keyword_search.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/json/array.h"
#include "core/json/reader.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>

namespace stillgreen {
namespace {

/// Returns the file sizes of the host's last good run. A host with none uses the lane's newest sizes, because
/// a container has a new name in every run, unless the lane judges its hosts separately.
std::vector<FileSize> goodSizesIn(const Lane& lane, const Run& start) {
    const Run* newest = nullptr;
    for (const Run* run : std::views::reverse(lane.resultsBy(never))) {
        if (run->goodSizes.empty())
            continue;
        if (run->host == start.host)
            return run->goodSizes;
        if (newest == nullptr)
            newest = run;
    }
    if (newest == nullptr || lane.settingsAt(start.anchor()).hosts.areJudgedApart())
        return {};
    return newest->goodSizes;
}

} // namespace

Result<Briefing> Briefing::from(const Ledger& ledger, const Run& start, Scope scope) {
    const Instant now = clockNow();
    const Fleet fleet = TRY(ledger.read({.from = now,
                                         .to = now + clockTolerance,
                                         .lanes = {start.lane},
                                         .settingsOnly = scope != Scope::KeywordsAndSizes,
                                         .listing = {.count = 10, .host = start.host},
                                         .withoutSources = true}));
    const Lane* lane = fleet.lane(start.lane);
    if (lane == nullptr)
        return Briefing();
    return Briefing{keywordsOf(lane->settingsAt(now)), goodSizesIn(*lane, start)};
}

std::string Briefing::text() const {
    const auto encode = [](const FileSize& file) { return Json{{"path", file.path}, {"bytes", file.bytes}}; };
    return json::compact(Json{{"keywords", keywords}, {"goodSizes", json::arrayOf(goodSizes, encode)}});
}

Result<Briefing> Briefing::parse(std::string_view text) {
    json::Document document;
    TRY(document.parsePart(text));
    const json::Value root = document.root();
    const auto decode = [](const json::Value& file) {
        return FileSize{file.at("path").string(), file.at("bytes").integer()};
    };
    return catching([&] {
        return Briefing{root.at("keywords").list(&json::Value::string), root.at("goodSizes").list(decode)};
    });
}

KeptBriefing::KeptBriefing(std::string_view destination, std::string_view lane)
    : file_(fmt::format("{}/lanes/{}.json", stateFolder(),
                        sha256(fmt::format("{}\n{}", destination, lane)).substr(0, 32))) {
    if (std::error_code error; std::filesystem::is_regular_file(file_, error))
        value_ = readBytes(file_).and_then(Briefing::parse).value_or(Briefing());
}

void KeptBriefing::replace(const Briefing& briefing) const {
    if (briefing != value_ && makePrivateFolder(std::filesystem::path(file_).parent_path()))
        std::ignore = replaceFile(file_, briefing.text(), Readers::OwnerOnly);
}

} // namespace stillgreen
