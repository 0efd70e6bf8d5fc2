#include "app/notify/sender.h"
#include "app/service/configuration.h"
#include "app/sources/polling.h"
#include "app/storage/retention.h"
#include "core/base/text.h"
#include "evals/harness/home.h"
#include "evals/harness/web_server.h"
#include "evals/soak/clock.h"
#include "evals/soak/soak.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <random>

namespace stillgreen::soak {
namespace {

using namespace std::chrono_literals;

constexpr int laneCount = 1000;
constexpr int polledLanes = 100;
constexpr int keptDays = 30;

std::string idOf(int lane) {
    return fmt::format("job-{}", lane);
}

Declaration dailyLane(int lane, Instant at) {
    Declaration declaration{idOf(lane), at};
    declaration.settings.schedule =
        orRefuse(Schedule::from({.cron = {fmt::format("0 {} * * *", lane % 24)}}));
    declaration.settings.grace = 30min;
    return declaration;
}

/// Each lane runs daily, at its own hour. Now and then one fails, or does not run.
class SimulatedFleet {
public:
    SimulatedFleet() {
        for (const char* variable : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"})
            ::setenv(variable, home_.path(".config").c_str(), 1);
        home_.configure(fmt::format(
            "retention: {}d\nchannels: {{ops: {{kind: command, run: x}}}}\nroutes: [{{to: ops}}]\n"
            "sources: {{feed: {{kind: http, url: '{}', as: events, every: 1h}}}}\n",
            keptDays, scheduler_.url("/runs")));
        *configuration_ = *orRefuse(service::Configuration::load());
        configuration_->notifications.channels.front().send = [this](const notify::Attempt& attempt) {
            return receive(attempt.message);
        };
        setClock(start_ - 1min);
        std::vector<Event> declarations;
        for (int lane = 0; lane < laneCount; ++lane)
            if (const Event declaration = dailyLane(lane, start_ - 1min); lane < polledLanes)
                listedLanes_ += eventLine(declaration) + '\n';
            else
                declarations.push_back(declaration);
        orRefuse(ledger_.append(std::move(declarations), clockNow()));
    }

    /// With `isCalm`, every job succeeds and the channel is up.
    void passDay(int day, bool isCalm) {
        if (day % 30 == 0)
            sender_.emplace(ledger_, service::notificationsOf(configuration_));
        for (int hour = 0; hour < 24; ++hour) {
            const Instant due = start_ + std::chrono::days(day) + std::chrono::hours(hour);
            channelIsDown_ = !isCalm && day % 10 == 5 && hour < 9;
            setClock(due + 10s);
            runJobs(hour, due, isCalm);
            const sources::Source& source = configuration_->sources.front();
            const auto lease = orRefuse(sources::tryLeaseOf(ledger_, source));
            if (const auto failure = orRefuse(sources::poll(ledger_, source)).failure)
                throw Refusal(*failure);
            scheduler_.takeRequests();
            send();
            setClock(due + 2min);
            send();
        }
        orRefuse(
            applyRetention(ledger_, configuration_->retention, configuration_->notifications, clockNow()));
    }

    double fileBytes() const {
        return static_cast<double>(orRefuse(ledger_.examine(clockNow())).store.bytes);
    }

    void requireNothingLost() {
        const Instant horizon = orRefuse(ledger_.horizon());
        std::erase_if(recentRuns_, [&](Instant ended) { return ended <= horizon; });
        std::size_t stored = 0;
        for (const LanePointer& lane : orRefuse(ledger_.read({horizon, clockNow()})).lanes)
            if (lane->id().starts_with("job-"))
                stored += std::ranges::count_if(lane->runs(),
                                                [&](const Run& run) { return run.endedAt > horizon; });
        require(stored == recentRuns_.size(), "every run since the horizon is stored");
        std::size_t all = 0;
        for (int lane = 0; lane < laneCount; ++lane) {
            require(closings_[idOf(lane)] == troubles_[lane],
                    fmt::format("{} had {} incidents, and {} were told", idOf(lane), troubles_[lane],
                                closings_[idOf(lane)]));
            all += troubles_[lane];
        }
        require(open_.empty(), "every incident that was opened was closed");
        fmt::print("{} runs and {} incidents, each told once\n", runs_, all);
    }

private:
    static void setClock(Instant to) { clockOffset() += (to - clockNow()).count(); }

    notify::Reply receive(const Message& message) {
        if (channelIsDown_)
            return {notify::Reply::Kind::Refused};
        for (const Notice& notice : message.notices)
            if (notice.kind == NoticeKind::Closed) {
                ++closings_[notice.subject];
                open_.erase(notice.incident);
            } else {
                open_.insert(notice.incident);
            }
        return {notify::Reply::Kind::Accepted};
    }

    void runJobs(int hour, Instant due, bool isCalm) {
        std::vector<Event> reported;
        for (int lane = hour; lane < laneCount; lane += 24) {
            const bool isBad = !isCalm && random_() % 100 == 0;
            troubles_[lane] += isBad && !isInTrouble_[lane] ? 1 : 0;
            isInTrouble_[lane] = isBad;
            if (isBad && random_() % 3 == 0)
                continue;
            const Run run{.lane = idOf(lane),
                          .id = formatInstant(due),
                          .startedAt = due,
                          .endedAt = due + 5s,
                          .outcome = isBad ? Outcome::Failed : Outcome::Success,
                          .output = "a line of output"};
            ++runs_;
            recentRuns_.push_back(due + 5s);
            if (lane < polledLanes)
                listedRuns_.push_back(eventLine(run));
            else
                reported.emplace_back(run);
        }
        while (recentRuns_.front() < due - std::chrono::days(2 * keptDays))
            recentRuns_.pop_front();
        while (listedRuns_.size() > std::size_t{2} * polledLanes)
            listedRuns_.pop_front();
        orRefuse(ledger_.append(std::move(reported), clockNow()));
        scheduler_.put("/runs", {fmt::format("{}{}\n", listedLanes_, fmt::join(listedRuns_, "\n"))});
    }

    void send() {
        while (sender_ && orRefuse(sender_->step(clockNow())).isBusy)
            sender_->awaitAttempts(1min);
    }

    harness::Home home_;
    harness::WebServer scheduler_;
    Ledger ledger_{home_.path("ledger.db")};
    std::shared_ptr<service::Configuration> configuration_ = std::make_shared<service::Configuration>();
    Instant start_ = std::chrono::ceil<std::chrono::days>(clockNow());
    std::mt19937 random_{1}; // NOLINT(cert-msc*): the same fleet each time
    std::string listedLanes_;
    std::deque<std::string> listedRuns_;
    std::deque<Instant> recentRuns_;
    std::size_t runs_ = 0;
    std::array<bool, laneCount> isInTrouble_{};
    std::array<std::size_t, laneCount> troubles_{};
    bool channelIsDown_ = false;
    std::map<std::string, std::size_t> closings_;
    std::set<std::string> open_;
    std::optional<notify::Sender> sender_;
};

} // namespace

void simulateFleet(int days) {
    const int settledDay = 2 * keptDays + 5;
    require(days > settledDay, "there are enough days for the retention to take hold");
    SimulatedFleet fleet;
    Footprint early;
    double earlyBytes = 0;
    for (int day = 0; day < days; ++day) {
        fleet.passDay(day, day >= days - 2);
        if (day == settledDay) {
            earlyBytes = fleet.fileBytes();
            early = Footprint::of("self");
        }
    }
    const double lateBytes = fleet.fileBytes();
    const Footprint late = Footprint::of("self");
    fleet.requireNothingLost();
    requireFlat("the file, in MB", earlyBytes / 1e6, lateBytes / 1e6, 1.15);
    requireFlat("memory, in MB", early.residentBytes / 1e6, late.residentBytes / 1e6, 1.25);
    requireFlat("descriptors", early.descriptors, late.descriptors, 1.25);
    requireFlat("connections", early.sqliteConnections, late.sqliteConnections, 1.25);
}

} // namespace stillgreen::soak
