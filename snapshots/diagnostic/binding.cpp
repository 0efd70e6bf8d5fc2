#include "snapshots/diagnostic/binding.h"

#include "core/base/id_index.h"
#include "core/base/text.h"
#include "snapshots/diagnostic/show.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace stillgreen {
namespace {

[[noreturn]] void refuse(ProblemCode code, std::string path, std::string message, std::string help) {
    throw Refusal({code, std::move(message), {.path = std::move(path)}, std::move(help)});
}

std::string receiptPath(std::size_t index, std::string_view key) {
    return fmt::format("scenario.receipts.{}.{}", index, key);
}

template <class Items, class Id>
IdIndex uniqueIndex(const Items& items, Id idOf, std::string_view list, std::string_view key) {
    IdIndex index(items, idOf);
    if (const auto twice = index.duplicate())
        throw Refusal(duplicateIdProblem(*twice, list, key));
    return index;
}

void refuseFutureSummary(const Scenario& scenario) {
    if (scenario.summary.observedAt > scenario.asOf)
        refuse(ProblemCode::FutureSummary, "scenario.summary.observedAt",
               fmt::format("the dashboard was observed at {}, after the instant asked about, {}",
                           formatInstant(scenario.summary.observedAt), formatInstant(scenario.asOf)),
               "Use a dashboard from before asOf, or move asOf later.");
}

void refuseTies(std::span<const Scenario::Receipt> receipts) {
    std::vector<std::size_t> order(receipts.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    const auto key = [&](std::size_t index) {
        return std::pair(receipts[index].observedAt, std::string_view(receipts[index].laneId));
    };
    std::ranges::stable_sort(order, {}, key);
    if (const auto tie = std::ranges::adjacent_find(order, {}, key); tie != order.end()) {
        const Scenario::Receipt& first = receipts[tie[0]];
        refuse(ProblemCode::AmbiguousTie, receiptPath(tie[1], "observedAt"),
               fmt::format("the receipts {} and {} of lane {} are both from {}", inQuotes(first.recordId),
                           inQuotes(receipts[tie[1]].recordId), inQuotes(first.laneId),
                           formatInstant(first.observedAt)),
               "Neither can be called the newer. Remove one, or correct its time.");
    }
}

[[noreturn]] void refuseUnknownLane(const Scenario& scenario, std::size_t index) {
    const std::string& id = scenario.receipts[index].laneId;
    std::vector<std::string_view> declared;
    for (const DueLane& lane : scenario.lanes)
        declared.emplace_back(lane.id);
    refuse(ProblemCode::UnknownLane, receiptPath(index, "laneId"),
           fmt::format("this receipt names the lane {}, which is not declared", inQuotes(id)),
           didYouMean(id, declared, "Add the lane to scenario.lanes and to the dashboard's record."));
}

[[noreturn]] void refuseMissingRecord(std::string_view id, std::string path) {
    refuse(ProblemCode::MissingRecord, std::move(path), fmt::format("there is no record {}", inQuotes(id)),
           "Add the record, or correct the id.");
}

using diagnostic::show;
std::string show(std::size_t count) {
    return counted(count, "lane");
}

/// Checks one statement of the scenario against the record that it names.
class AssertionCheck {
public:
    /// `receipt` is the statement's position among the receipts; none for the summary.
    AssertionCheck(const Record& record, std::optional<std::size_t> receipt)
        : record_(record), receipt_(receipt) {}

    /// The record's only typed assertion. Refuses it unless one of its sources was observed at the asserted
    /// instant.
    template <class Wanted>
    const Wanted& assertion() const {
        const auto isTyped = [](const Claim& claim) { return claim.operational.has_value(); };
        if (const auto typed = std::ranges::count_if(record_.claims, isTyped); typed != 1)
            unbound(fmt::format("holds {} typed assertions, and must hold exactly one", typed));
        const Claim& claim = *std::ranges::find_if(record_.claims, isTyped);

        const Instant asserted =
            std::visit([](const auto& each) { return each.observedAt; }, *claim.operational);
        if (std::ranges::none_of(claim.sourceIds, [&](const std::string& id) {
                const Citation* source = record_.source(id);
                return source != nullptr && source->observedAt == asserted;
            }))
            unbound(fmt::format("asserts observedAt {}, but none of that claim's sources was observed then",
                                formatInstant(asserted)));

        const auto* wanted = std::get_if<Wanted>(&*claim.operational);
        if (wanted == nullptr)
            unbound(receipt_ ? "asserts a summary, where the scenario needs a receipt"
                             : "asserts a receipt, where the scenario needs a summary");
        return *wanted;
    }

    /// Refuses a field whose two values differ. Give `path` only for a field outside the statement itself.
    template <class Value>
    void agrees(std::string_view field, const Value& stated, const Value& asserted,
                std::string path = {}) const {
        if (stated != asserted)
            refuse(ProblemCode::UnboundAssertion, path.empty() ? pathOf(field) : std::move(path),
                   fmt::format("the scenario gives {} as {}, but the record {} asserts {}", field,
                               show(stated), inQuotes(record_.id), show(asserted)),
                   "The record is the evidence. Correct the scenario, or generate the snapshot again.");
    }

private:
    std::string pathOf(std::string_view field) const {
        return receipt_ ? receiptPath(*receipt_, field) : fmt::format("scenario.summary.{}", field);
    }

    [[noreturn]] void unbound(std::string_view fault) const {
        refuse(ProblemCode::UnboundAssertion, pathOf("recordId"),
               fmt::format("the record {} {}", inQuotes(record_.id), fault),
               "Give it one claim with \"operational\", backed by a source observed at the same instant.");
    }

    const Record& record_;
    std::optional<std::size_t> receipt_;
};

void checkSummary(const Scenario& scenario, const AssertionCheck& check) {
    const auto& asserted = check.assertion<SummaryAssertion>();
    check.agrees("observedAt", scenario.summary.observedAt, asserted.observedAt);
    check.agrees("verdict", scenario.summary.verdict, asserted.verdict);
    check.agrees("lanes", scenario.lanes.size(), asserted.lanes.size(), "scenario.lanes");
    if (const auto [stated, other] = std::ranges::mismatch(scenario.lanes, asserted.lanes);
        stated != scenario.lanes.end()) {
        const std::string path = fmt::format("scenario.lanes.{}.", stated - scenario.lanes.begin());
        check.agrees("id", stated->id, other->id, path + "id");
        check.agrees("label", stated->label, other->label, path + "label");
        check.agrees("dueAt", stated->dueAt, other->dueAt, path + "dueAt");
    }
}

void checkReceipt(const Scenario::Receipt& receipt, const AssertionCheck& check) {
    const auto& asserted = check.assertion<ReceiptAssertion>();
    check.agrees("laneId", receipt.laneId, asserted.laneId);
    check.agrees("observedAt", receipt.observedAt, asserted.observedAt);
    check.agrees("outcome", receipt.outcome, asserted.outcome);
}

} // namespace

Result<Binding> bindEvidence(const Scenario& scenario, std::span<const Record> records) {
    return catching([&] {
        const auto& receipts = scenario.receipts;
        const IdIndex lanes = uniqueIndex(scenario.lanes, &DueLane::id, "scenario.lanes", "id");
        uniqueIndex(receipts, &Scenario::Receipt::recordId, "scenario.receipts", "recordId");
        const IdIndex recordIds = uniqueIndex(records, &Record::id, "records", "id");
        refuseFutureSummary(scenario);
        refuseTies(receipts);

        Binding binding;
        for (std::size_t index = 0; index < receipts.size(); ++index) {
            const auto lane = lanes.find(receipts[index].laneId);
            if (!lane)
                refuseUnknownLane(scenario, index);
            binding.receiptLanes.push_back(*lane);
        }

        const auto summary = recordIds.find(scenario.summary.recordId);
        if (!summary)
            refuseMissingRecord(scenario.summary.recordId, "scenario.summary.recordId");
        binding.summary = *summary;
        for (std::size_t index = 0; index < receipts.size(); ++index) {
            const auto record = recordIds.find(receipts[index].recordId);
            if (!record)
                refuseMissingRecord(receipts[index].recordId, receiptPath(index, "recordId"));
            binding.receipts.push_back(*record);
        }

        checkSummary(scenario, AssertionCheck(records[binding.summary], std::nullopt));
        for (std::size_t index = 0; index < receipts.size(); ++index)
            checkReceipt(receipts[index], AssertionCheck(records[binding.receipts[index]], index));
        return binding;
    });
}

} // namespace stillgreen
