#include "app/sources/source.h"

#include "app/config/config_file.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "snapshots/evidence_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::sources {
namespace {

using json::Value;

ConfigEntry settingsIn(const Value& entry, const SourceKind& kind, ConfigEntry::Secrets reading) {
    return {entry, kind.keys, "kind every timeout prefix tags tz all retireVanished authorities", reading};
}

Duration readPeriod(const Value& value) {
    if (value.duration() < std::chrono::seconds(1))
        value.refuse("expected at least 1s");
    return value.duration();
}

std::string readEncoding(const Value& value) {
    std::string name = value.string();
    if (const Result<void> known = requireKnownEncoding(name); !known)
        value.refuse(known.error().message, known.error().help);
    return name;
}

} // namespace

std::span<const SourceKind* const> allKinds() {
    static constexpr std::array kinds{&airflowKind,    &borgKind,    &commandKind,  &dbtKind,
                                      &fileKind,       &gitHubKind,  &gitLabKind,   &httpKind,
                                      &kubernetesKind, &pgCronKind,  &prefectKind,  &resticKind,
                                      &sqlKind,        &systemdKind, &temporalKind, &uptimeKumaKind};
    return kinds;
}

std::vector<std::string_view> kindNames() {
    std::vector<std::string_view> names;
    std::ranges::transform(allKinds(), std::back_inserter(names), &SourceKind::name);
    return names;
}

std::string textOrSecret(ConfigEntry& settings, std::string_view key) {
    const std::optional<Value> value = settings.entry().find(key);
    return value && value->is(json::Kind::String) ? value->string() : settings.optionalSecret(key);
}

std::string formatNamedIn(const Value& entry) {
    const std::vector<std::string_view> names = formatNames();
    return entry.has("as") ? std::string(names.at(entry.at("as").indexIn(names))) : "";
}

Source Source::read(std::string name, const Value& entry) {
    if (!entry.is(json::Kind::Object) || name.empty())
        entry.refuse("expected a source's name, keys and values",
                     "Write it like prod: {kind: kubernetes, context: prod}");
    Source source{std::move(name), *allKinds()[entry.at("kind").indexIn(kindNames())]};
    ConfigEntry settings = settingsIn(entry, source.kind, ConfigEntry::Secrets::OnlyChecked);
    source.kind.configure(settings);

    source.every = entry.maybe("every", readPeriod).value_or(source.every);
    source.timeout = entry.maybe("timeout", readPeriod).value_or(source.timeout);
    source.tags = entry.maybe("tags", readTexts).value_or(source.tags);
    source.retiresVanished = entry.maybe("retireVanished", &Value::writtenBoolean).value_or(false);
    source.authorities = entry.textAt("authorities");
    source.reading.zone =
        entry.maybe("tz", [](const Value& value) { return value.orRefuse(Zone::called(value.text())); });
    source.reading.validFor = entry.maybe("validFor", readPeriod)
                                  .value_or(std::max(dashboardValidity, 2 * source.every + source.timeout));
    source.reading.dashboardName = source.name;
    source.reading.lane = entry.textAt("lane");
    source.reading.decimalMark = entry.maybe(
        "decimal", [](const Value& value) { return value.orRefuse(parseChoice<DecimalMark>(value.text())); });
    source.reading.encoding = entry.maybe("encoding", readEncoding).value_or("");
    source.reading.prefix = entry.textAt("prefix");
    source.reading.all = entry.maybe("all", &Value::writtenBoolean).value_or(false);
    source.entry = entry.json();
    return source;
}

std::vector<Source> sourcesIn(const Value& root) {
    refuseUnknownSections(root);
    std::vector<Source> all;
    if (const auto entries = root.find("sources"); entries && !entries->is(json::Kind::Null))
        entries->forEachMember([&](std::string_view name, const Value& entry) {
            all.push_back(Source::read(std::string(name), entry));
        });
    return all;
}

Result<Source> Source::from(std::string name, const Json& entry) {
    json::Document document;
    TRY(document.parsePart(json::compact(entry)));
    return catching([&] { return read(std::move(name), document.root()); });
}

TextStream Source::textOf(Input answer) const {
    const OnInvalid onInvalid = isOneOf("encoding", kind.keys) ? OnInvalid::OfferKey : OnInvalid::Replace;
    return {std::move(answer), TextDecoder(reading.encoding, onInvalid)};
}

void Source::fetch(Fetch& fetch, std::vector<std::string>& secrets) const {
    json::Document document;
    orRefuse(document.parsePart(entry));
    const Value root = document.root();
    ConfigEntry settings = settingsIn(root, kind, ConfigEntry::Secrets::Read);
    const Fetcher fetcher = kind.configure(settings);
    secrets = std::move(settings.secrets);
    try {
        fetcher(fetch);
    } catch (const Json::exception& error) {
        failPoll(std::string("the answer is not of the shape that its kind has: ") + error.what(),
                 "Check the source's kind and url.");
    }
}

} // namespace stillgreen::sources
