#include "app/service/service.h"

#include "app/notify/sender.h"
#include "app/notify/standby.h"
#include "app/service/pruner.h"
#include "core/base/files.h"

#include <algorithm>
#include <fmt/format.h>

namespace stillgreen::service {
namespace {

/// A new event waits at most this long to be seen.
constexpr Duration betweenSteps = std::chrono::milliseconds(150);

bool isFailing(const notify::Sender::ChannelState& channel) {
    return !channel.failure.empty();
}

std::set<std::string> troublesOf(const Result<notify::Sender::Progress>& progress) {
    if (!progress)
        return {"nothing can be sent: " + describe(progress.error())};
    std::set<std::string> troubles(progress->warnings.begin(), progress->warnings.end());
    for (const notify::Sender::ChannelState& channel : progress->channels)
        if (isFailing(channel))
            troubles.insert(fmt::format(
                "sending to the channel {} is failing; `stillgreen notify --log` says why", channel.name));
    return troubles;
}

/// The troubles of `troublesOf`, for a front end that can show a channel's answer beside its name.
void addSendingTroubles(const Result<notify::Sender::Progress>& progress,
                        std::vector<std::string>& troubles) {
    if (!progress)
        return troubles.push_back(*troublesOf(progress).begin());
    troubles.insert(troubles.end(), progress->warnings.begin(), progress->warnings.end());
    for (const notify::Sender::ChannelState& channel : progress->channels)
        if (isFailing(channel))
            troubles.push_back(
                fmt::format("sending to the channel {} is failing: {}", channel.name, channel.failure));
}

} // namespace

Service::Service(Ledger ledger, std::shared_ptr<const Configuration> configuration, Log log, Host host)
    : ledger_(std::move(ledger)), log_(std::move(log)), host_(host), configuration_(std::move(configuration)),
      secretFiles_(configuration_->secretFiles), stamp_(stampOf(configurationFile())),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::shared_ptr<const Configuration> Service::configuration() const {
    const std::scoped_lock lock(mutex_);
    return configuration_;
}

Service::Activity Service::activity() const {
    const std::shared_ptr<const Configuration> current = configuration();
    return {current->sources.size(), current->notifications.channels.size(), isSender_};
}

std::vector<std::string> Service::troubles() const {
    const std::scoped_lock lock(mutex_);
    return troubles_;
}

std::vector<std::string> Service::channelsSentOnlyHere() const {
    return notify::channelsWithoutStandby(ledger_, configuration()->notifications);
}

void Service::reload() {
    const std::scoped_lock lock(mutex_);
    mustReload_ = true;
    woken_.notify_all();
}

bool Service::readIfChanged() {
    const bool looksSame =
        stampOf(configurationFile()) == stamp_ && std::ranges::all_of(secretFiles_, [](const auto& file) {
            return stampOf(file.first) == file.second;
        });
    if (const std::scoped_lock lock(mutex_); !std::exchange(mustReload_, false) && looksSame)
        return false;
    // An editor may empty or remove the file before it writes it, and that would drop every channel.
    const Deadline graceEnds(replacementGrace);
    const auto mayBeHalfReplaced = [&] {
        return stampOf(configurationFile()) != stamp_ && readBytes(configurationFile()).value_or("").empty();
    };
    do {
        std::this_thread::sleep_for(betweenSteps);
    } while (mayBeHalfReplaced() && !graceEnds.passed());
    stamp_ = stampOf(configurationFile());
    for (auto& [file, stamp] : secretFiles_)
        stamp = stampOf(file);
    const auto loaded = Configuration::load();
    configurationFault_.clear();
    if (!loaded) {
        configurationFault_ = fmt::format("keeping the last good configuration: {}. {}",
                                          describe(loaded.error()), loaded.error().help);
        log_(Severity::Warning, configurationFault_);
        return false;
    }
    log_(Severity::News, fmt::format("read {} again: it has {} and {}", configurationFile(),
                                     counted((*loaded)->sources.size(), "source"),
                                     counted((*loaded)->notifications.channels.size(), "channel")));
    secretFiles_ = (*loaded)->secretFiles;
    const std::scoped_lock lock(mutex_);
    configuration_ = *loaded;
    return true;
}

void Service::run(const std::stop_token& stop) {
    notify::Sender sender(ledger_, notificationsOf(configuration()));
    sender.keepBookmark(host_ == Host::Server);
    Leases standby(ledger_);
    std::set<std::string> standbyNames = notify::standbyLeasesFor(configuration()->notifications);
    Poller poller(ledger_, log_);
    Pruner pruner(ledger_, log_);
    std::set<std::string> troubles;
    bool sendingFailed = false;
    while (!stop.stop_requested()) {
        if (readIfChanged()) {
            sender.configure(notificationsOf(configuration()));
            standbyNames = notify::standbyLeasesFor(configuration()->notifications);
        }
        pruner.step(configuration());
        const Instant began = clockNow();
        const Instant pollDueAt = poller.step(configuration()->sources, began);
        const Result<notify::Sender::Progress> progress = sender.step(began);

        if (progress)
            std::ignore = standby.seek(standbyNames);
        isSender_ = progress && progress->isSender;
        std::set<std::string> current = troublesOf(progress);
        for (const std::string& trouble : current)
            if (!troubles.contains(trouble))
                log_(Severity::Warning, trouble);
        const bool sendingFails = !progress || std::ranges::any_of(progress->channels, isFailing);
        if (std::exchange(sendingFailed, sendingFails) && !sendingFails && progress->isSender)
            log_(Severity::News, "sending works again");
        troubles = std::move(current);
        std::vector<std::string> all = poller.troubles(configuration()->sources);
        addSendingTroubles(progress, all);
        all.insert(all.begin(), {configurationFault_, pruner.trouble()});
        std::erase(all, "");

        // Under a flood of pings a step takes longer. The pause then grows, to leave most of the time to
        // them.
        const Instant now = clockNow();
        const Duration longest = std::clamp<Duration>((now - began) * 9, betweenSteps, 4 * betweenSteps);
        Duration pause = std::chrono::seconds(1);
        if (progress)
            pause = std::clamp<Duration>(std::min(progress->wakeAt, pollDueAt) - now, tick, longest);
        std::unique_lock lock(mutex_);
        troubles_ = std::move(all);
        woken_.wait_for(lock, stop, pause, [&] { return mustReload_; });
    }
    sender.finish(clockNow());
}

} // namespace stillgreen::service
