#include "app/workspace/exported_history.h"

#include "app/workspace/exported_dashboards.h"
#include "app/workspace/exported_text.h"
#include "app/workspace/incident_reading.h"
#include "app/workspace/lane_batches.h"
#include "core/base/limits.h"
#include "core/events/repeated_tiles.h"
#include "core/reconcile/hints.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// The sorted current ids of the query's lanes. With no selection, retired lanes are among them.
Result<std::vector<std::string>> idsToExport(const Workspace& workspace, const ExportQuery& query) {
    std::set<std::string> ids;
    const Ledger* ledger = workspace.ledger();
    if (ledger != nullptr) {
        const Renames renames = TRY(ledger->renames());
        for (const std::string& id : query.lanes.empty() ? TRY(ledger->lanesWithRuns()) : query.lanes)
            ids.insert(renames.currentId(id));
        if (!query.lanes.empty())
            return std::vector(ids.begin(), ids.end());
    }
    const auto fleet = TRY(workspace.fleet({query.asOf, query.asOf, query.lanes, false, true}));
    const std::unordered_set<std::string_view> wanted(query.lanes.begin(), query.lanes.end());
    for (const LanePointer& lane : fleet->lanes)
        if (wanted.empty() || lane->isAmong(wanted))
            ids.insert(lane->id());
    return std::vector(ids.begin(), ids.end());
}

/// Collects the history of some lanes. Its functions throw a Refusal.
class HistoryExporter {
public:
    HistoryExporter(const Workspace& workspace, const ExportQuery& query, std::vector<std::string> ids,
                    const Fleet& shared, Instant from)
        : workspace_(query.lanes.empty() ? workspace.allowingAbsentLanes() : workspace), query_(query),
          ids_(std::move(ids)), shared_(shared), from_(from), writer_(from, query.asOf),
          text_(ids_.size(), query.withOutput, workspace.ledger() == nullptr),
          dashboards_(dashboardsDuring(shared, from, query.asOf)) {
        for (const Dashboard& dashboard : dashboards_)
            if (dashboard.observedAt < from)
                newerReceipts_.emplace(dashboard.observedAt, 0);
    }

    std::optional<ExportedHistory> collect() && {
        if (!ids_.empty())
            orRefuse(
                readInBatches(workspace_, ids_, [&](const Workspace&, const std::vector<std::string>& ids) {
                    return isTooLarge() ? 0 : addLanes(ids);
                }));
        addIncompleteInputs();
        if (!query_.lanes.empty())
            orRefuse(keepTilesAbout(ids_, dashboards_, workspace_, query_.asOf));
        referToRepeatedTiles(dashboards_);
        for (const Dashboard& dashboard : dashboards_)
            writer_.addShared(dashboard);
        if (isTooLarge())
            return std::nullopt;
        ExportedHistory history{std::move(writer_).finish(std::move(incidents_))};
        history.written.lastInstant.question = shared_.question;
        if (text_.runsCut() > 0)
            history.notes.push_back(fmt::format("the output of {} was cut, to keep the snapshot small enough",
                                                counted(text_.runsCut(), "run")));
        return history;
    }

private:
    bool isTooLarge() const { return writer_.size() > limits::exportedHistoryBytes; }

    std::shared_ptr<const Fleet> read(std::vector<std::string> ids, Instant from) const {
        return orRefuse(workspace_.fleet({from, query_.asOf, std::move(ids)}));
    }

    /// Adds lanes until the history is too large. Returns how many runs they had.
    std::size_t addLanes(const std::vector<std::string>& ids) {
        const auto fleet = read(ids, from_);
        if (fleet->horizon > from_)
            throw Refusal(prunedProblem(from_, fleet->horizon));
        std::vector<const Lane*> lanes;
        std::vector<std::string> begun;
        for (const std::string& id : ids) {
            const Lane* lane = fleet->lane(id);
            if (lane == nullptr || !hasHistory(*lane))
                continue;
            lanes.push_back(lane);
            if (lane->existsAt(from_))
                begun.push_back(id);
        }
        std::map<std::string, LaneIncidents> atFirst;
        if (!begun.empty())
            for (LaneIncidents& each : orRefuse(readIncidents(workspace_, from_, from_, begun)))
                atFirst.emplace(each.lane->id(), std::move(each));
        std::size_t runs = 0;
        for (const Lane* lane : lanes) {
            runs += lane->runs().size();
            if (!isTooLarge())
                addLane(*lane, atFirst[lane->id()]);
        }
        return runs;
    }

    /// The time of the oldest dashboard whose newer receipts have not all been counted, or `never`.
    Instant countedSince() const {
        for (const auto& [observedAt, count] : newerReceipts_)
            if (count < maxNewerReceiptsCounted)
                return observedAt;
        return never;
    }

    /// False for a lane that begins later, or was retired earlier and has been silent since.
    bool hasHistory(const Lane& lane) const {
        for (Instant at = from_; at <= query_.asOf; at = lane.eventAfter(at))
            if (lane.existsAt(at) || runSinceRetirement(lane, at) != nullptr)
                return true;
        return !dashboards_.empty() && lane.countEnded(dashboards_.front().observedAt, query_.asOf) > 0;
    }

    /// `atFirst` has the lane's incident, if one was open when the history begins.
    void addLane(const Lane& found, const LaneIncidents& atFirst) {
        const Incident* open = atFirst.incidents.empty() ? nullptr : &atFirst.incidents.back();
        // An incident that closes only after several good runs may count some from before the history.
        std::shared_ptr<const Fleet> deeper;
        const auto countsGoodRuns = [](const Declaration& each) { return each.settings.recoverAfter > 1; };
        if (open != nullptr && std::ranges::any_of(found.settingsHistory(), countsGoodRuns))
            deeper = read({found.id()}, open->openedAt);
        const Lane& lane = deeper ? *deeper->lane(found.id()) : found;

        LaneExcerpt excerpt = excerptOf(lane, {from_, query_.asOf, countedSince()});
        for (auto& [observedAt, count] : newerReceipts_)
            count += lane.countEnded(observedAt, from_);
        excerpt.events.atHorizon = atFirst.progress;
        const Instant remarksFrom = open != nullptr ? open->openedAt : from_;
        std::erase_if(excerpt.events.remarks, [&](const Remark& remark) { return remark.at < remarksFrom; });
        if (open != nullptr) {
            CarriedIncident& carried = incidents_.emplace_back(toCarry(*open, lane));
            if (!query_.lanes.empty() && !std::ranges::binary_search(ids_, carried.causedBy))
                carried.causedBy.clear();
        }
        text_.prepare(excerpt, judge(lane, query_.asOf), {from_, query_.asOf});
        writer_.addLane(std::move(excerpt));
    }

    void addIncompleteInputs() {
        const std::vector<const IncompleteInput*> atFirst = shared_.incompleteAt(from_);
        for (const IncompleteInput& input : shared_.incompleteInputs) {
            const bool beginsLater = input.countsFrom() > from_ && input.countsFrom() <= query_.asOf;
            // One that clears an input may outrank another that takes effect later.
            const bool mayOutrank = input.countsFrom() <= from_ && input.at > from_;
            if (!beginsLater && !mayOutrank && std::ranges::count(atFirst, &input) == 0)
                continue;
            // Only an import needs the lanes that the input named, which may be outside the selection.
            writer_.addShared(
                IncompleteInput{input.at, input.from, input.input, input.format, input.gaps, input.cause});
        }
    }

    /// A lane that was selected has to exist, but one of the whole ledger may begin later.
    const Workspace workspace_;
    const ExportQuery& query_;
    const std::vector<std::string> ids_;
    const Fleet& shared_; ///< Only what belongs to no lane is read from it.
    const Instant from_;
    ExcerptWriter writer_;
    ExportedText text_;
    std::vector<Dashboard> dashboards_;
    /// For the time of each dashboard from before the history: the runs so far that ended between the two.
    std::map<Instant, std::size_t> newerReceipts_;
    std::vector<CarriedIncident> incidents_;
};

/// A fleet with the dashboards, incomplete inputs and horizon of the workspace, and perhaps no lanes.
Result<std::shared_ptr<const Fleet>> sharedEvidence(const Workspace& workspace, Instant from, Instant to) {
    const Ledger* ledger = workspace.ledger();
    if (ledger == nullptr)
        return workspace.fleet({from, to});
    // An empty list would mean every lane. Ask for the empty id instead, which no lane has.
    Fleet fleet = TRY(ledger->read({from, to, {std::string()}}));
    if (to < fleet.horizon)
        return fail(inFile(prunedProblem(to, fleet.horizon), workspace.name()));
    return std::make_shared<const Fleet>(std::move(fleet));
}

} // namespace

Result<std::optional<ExportedHistory>> exportedHistory(const Workspace& workspace, const ExportQuery& query,
                                                       Instant from) {
    const auto shared = TRY(sharedEvidence(workspace, from, query.asOf));
    std::vector<std::string> ids = TRY(idsToExport(workspace, query));
    std::optional<ExportedHistory> history = TRY(catching([&] {
        return HistoryExporter(workspace, query, std::move(ids), *shared, std::max(from, shared->horizon))
            .collect();
    }));
    if (history && query.from && from < shared->horizon)
        history->notes.push_back(noteOfHorizon(shared->horizon));
    return history;
}

} // namespace stillgreen
