#include "evals/runner/given.h"

#include "snapshots/diagnostic/draft.h"
#include "snapshots/diagnostic/writer.h"
#include "snapshots/samples.h"

#include <nlohmann/json.hpp>

namespace stillgreen::evals {
namespace {

std::string snapshotFor(const Json& given) {
    const Instant asOf = instantIn(given, "asOf");
    SnapshotDraft draft("Are all lanes healthy?", asOf);
    for (const auto& [id, dueAt] : given.at("lanes").items())
        draft.addLane({id, id, orRefuse(parseInstant(dueAt.get<std::string>()))});

    for (const Json& receipt : given.at("receipts")) {
        const Run run{.lane = receipt.at("lane"),
                      .endedAt = instantIn(receipt, "at"),
                      .outcome = choiceIn<Outcome>(receipt, "outcome")};
        Record record = receiptRecord(run, run.lane,
                                      receipt.contains("validUntil") ? instantIn(receipt, "validUntil")
                                                                     : *run.endedAt + std::chrono::days(1));
        if (receipt.contains("unsupportedClaim"))
            record.claims.push_back({receipt.at("unsupportedClaim"), {"nowhere"}});
        draft.addReceipt(std::move(record));
    }

    const Json& said = given.at("dashboard");
    const Dashboard dashboard{"Dashboard",
                              choiceIn<Verdict>(said, "verdict"),
                              instantIn(said, "at"),
                              {instantIn(said, "validUntil")}};
    return snapshotText(orRefuse(std::move(draft).finish(dashboard, "A dashboard.")), asOf);
}

/// A case gives only what sets its records apart from a sound one.
Json completeRecord(const Json& differences) {
    Json record = Json::parse(R"({
        "id": "record", "title": "Untitled", "summary": "None.", "content": "None.", "tags": [], "owner": "Ops",
        "updatedAt": "2026-01-01T00:00:00Z", "validUntil": "2099-01-01T00:00:00Z",
        "sources": [{"id": "log", "label": "Log", "url": "https://example.com/log", "observedAt": "2026-01-01T00:00:00Z"}],
        "claims": []})");
    record.merge_patch(differences);
    return record;
}

std::string textFor(const Json& given) {
    if (given.contains("snapshot"))
        return snapshotFor(given.at("snapshot"));
    if (given.contains("sample")) {
        const nlohmann::json sample =
            nlohmann::json::parse(orRefuse(sampleNamed(textIn(given, "sample"))).text);
        return sample.patch(nlohmann::json(given.value("patch", Json::array()))).dump();
    }
    if (given.contains("records")) {
        Json records = Json::array();
        for (const Json& differences : given.at("records"))
            records.push_back(completeRecord(differences));
        return records.dump();
    }
    if (given.contains("events")) {
        std::string lines;
        for (const Json& event : given.at("events"))
            lines += event.dump() + '\n';
        return lines;
    }
    return textIn(given, "text");
}

} // namespace

Input inputFor(const Json& given) {
    return {"given", textFor(given)};
}

Instant instantIn(const Json& object, const char* key) {
    return orRefuse(parseInstant(textIn(object, key)));
}

std::string textIn(const Json& object, const char* key) {
    return object.at(key);
}

} // namespace stillgreen::evals
