#pragma once

#include "core/reconcile/excerpt.h"

/// The history that an export carries, as JSON Lines. Most lines are ordinary events. docs/snapshots.md gives
/// the other three kinds, and the order of the lines.
namespace stillgreen {

/// Builds a fleet from the lines of a history, which may come in parts.
class ExcerptReader {
public:
    /// With `LastInstant`, a lane keeps only what is needed to judge the history's last instant.
    enum class Keeps { Everything, LastInstant };

    explicit ExcerptReader(Keeps keeps);
    ~ExcerptReader();

    /// Takes whole lines, and throws a Refusal for one that is invalid.
    void read(std::string_view lines);
    /// The last instant of the history.
    Instant asOf() const;
    /// The fleet, whose horizon is the first instant of the history. Throws a Refusal.
    [[nodiscard]] Fleet finish() &&;

private:
    class State;
    std::unique_ptr<State> state_;
};

/// A history, and the fleet that it gives at its last instant.
struct WrittenExcerpt {
    std::string lines;
    Fleet lastInstant;
};

/// Writes the history from `from` to `asOf`. It reads each line back, so what it returns is certain to open,
/// and to give that fleet. Its functions throw a Refusal.
class ExcerptWriter {
public:
    ExcerptWriter(Instant from, Instant asOf);

    /// Lanes must be added in the order of their ids.
    void addLane(LaneExcerpt lane);
    /// Adds an event that belongs to no lane.
    void addShared(const Event& event);

    std::size_t size() const { return lines_.size(); }
    /// `incidents` are those that were open at `from`.
    [[nodiscard]] WrittenExcerpt finish(std::vector<CarriedIncident> incidents) &&;

private:
    void addLine(const std::string& line);
    void addHolidays(const LaneEvents& events);
    void addOutagesAndSources(const LaneExcerpt& lane);

    Instant from_;
    Instant asOf_;
    std::string lines_;
    ExcerptReader reader_{ExcerptReader::Keeps::LastInstant};
    std::set<std::tuple<Instant, Instant, bool>> outages_;
    std::set<std::string> sources_;
    std::set<std::string> holidayLists_;
};

} // namespace stillgreen
