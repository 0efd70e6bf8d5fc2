#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

bool isPrometheus(const Value& root) {
    return root.has("data") && root.at("data").has("resultType");
}

/// Returns the value of a sample, which is `[seconds, "text"]`.
std::string readSample(const Value& sample, ImportedFile& imported) {
    std::string value;
    sample.forEachItem([&](const Value& part) {
        if (part.is(json::Kind::Number))
            imported.capturedAt =
                std::max(imported.capturedAt, part.orRefuse(fromUnixSeconds(part.number())));
        else
            value = part.is(json::Kind::String) ? part.textOrEmpty() : "";
    });
    imported.knowsCapture = true;
    return value;
}

/// As with `up`, only 1 is healthy.
bool isHealthyValue(std::string_view value) {
    return parseNumber(value) == 1;
}

/// The label that names a series' tile. `job` comes late, since an exporter's series all have the exporter
/// there.
std::string_view namingLabelOf(const Value& labels) {
    for (const std::string_view label : {"lane", "cronjob", "dag_id", "monitor_name", "name", "unit",
                                         "exported_job", "alertname", "job", "instance"})
        if (!labels.textAt(label).empty())
            return label;
    return "__name__";
}

void readSeries(const Value& series, ImportedFile& imported) {
    std::string value = series.has("value") ? readSample(series.at("value"), imported) : "";
    if (const auto samples = series.find("values"))
        samples->forEachItem([&](const Value& sample) { value = readSample(sample, imported); });
    const Value labels = series.at("metric");
    const std::string_view naming = namingLabelOf(labels);
    std::set<std::string> others;
    labels.forEachMember([&](std::string_view label, const Value& text) {
        if (label != naming && label != "__name__")
            others.insert(fmt::format("{}={}", label, text.textOrEmpty()));
    });
    const bool isAlert = labels.textAt("__name__").starts_with("ALERTS") || labels.has("alertstate");
    imported.dashboard.add(tileOf(labels.textAt(naming), fmt::to_string(fmt::join(others, " ")),
                                  isHealthyValue(value) && !isAlert, isAlert ? "alerting" : value));
}

void readPrometheus(const Value& root, ImportedFile& imported) {
    if (wordAt(root, "status") != "success")
        refuseIfErrorBody(root);
    // Prometheus, Thanos and Mimir warn when a store did not answer, so that series may be missing.
    if (const auto warnings = root.find("warnings"); warnings && !warnings->is(json::Kind::Null))
        imported.warning = fmt::to_string(fmt::join(warnings->list(&Value::string), "; "));
    if (root.flagAt("isPartial") && imported.warning.empty())
        imported.warning = "the answer is marked as partial";
    imported.dashboard.name = "Prometheus";
    if (!imported.warning.empty())
        imported.dashboard.count(false);
    const Value data = root.at("data");
    const Value result = data.at("result");
    if (result.is(json::Kind::Null) || result.size() == 0)
        refuseEmptyDashboard(root, "this Prometheus query found no series");
    if (isOneOf(data.textAt("resultType"), "scalar string"))
        imported.dashboard.count(isHealthyValue(readSample(result, imported)));
    else
        result.forEachItem([&](const Value& series) { readSeries(series, imported); });
}

} // namespace

const Importer prometheus{"prometheus", "a Prometheus answer", isPrometheus, readPrometheus};

} // namespace stillgreen::importers
