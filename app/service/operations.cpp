#include "app/service/operations.h"

#include "app/notify/reports.h"
#include "app/service/configuration.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <thread>

namespace stillgreen {
namespace {

Result<int> sendSample(const Call& call, const notify::Settings& settings) {
    const std::string name = call.text("--test");
    const notify::Channel* channel = settings.channel(name);
    if (channel == nullptr) {
        std::vector<std::string_view> names;
        std::ranges::transform(settings.channels, std::back_inserter(names), &notify::Channel::name);
        return fail(ProblemCode::Usage, "there is no channel " + inQuotes(name),
                    didYouMean(name, names, "Add it to " + service::Configuration::path()));
    }
    const std::string home = settings.links.to({.topic = Topic::Outage}, call.now());
    const notify::Reply reply = channel->deliver(notify::sampleMessage(name, call.now()), call.now(),
                                                 [&](const Notice&) { return std::string(home); }, {});
    const bool accepted = reply.kind == notify::Reply::Kind::Accepted;
    return call.answer({[&] {
                            return Page().line(
                                {fmt::format("{} {} the sample: {}", name,
                                             accepted ? "accepted" : "did not accept", reply.text),
                                 accepted ? Tone::Good : Tone::Bad});
                        },
                        [&]() -> Json {
                            return {{"channel", name}, {"accepted", accepted}, {"answer", reply.text}};
                        }},
                       accepted ? exitFine : exitAttention);
}

Result<int> sendWhatIsDue(const Call& call, std::shared_ptr<const notify::Settings> settings) {
    using Pace = notify::Sender::Pace;
    constexpr Duration betweenLooks(10);
    notify::Sender sender(call.ledger(), std::move(settings), call.has("--now") ? Pace::OnceNow : Pace::Once);
    notify::Sender::Progress progress = TRY(sender.step(clockNow()));
    while (progress.isBusy) {
        std::this_thread::sleep_for(tick);
        sender.awaitAttempts(betweenLooks);
        progress = TRY(sender.step(clockNow()));
    }
    if (!progress.isSender)
        progress = TRY(sender.survey(clockNow()));
    const bool isOwing =
        std::ranges::any_of(progress.channels, [](const auto& channel) { return channel.owed > 0; });
    return call.answer(report(progress, Times{clockNow(), call.zone()}), isOwing ? exitAttention : exitFine);
}

Result<int> runNotify(const Call& call) {
    if (call.has("--log")) {
        const auto log =
            TRY(notify::sendingLog(call.ledger(), TRY(call.integer("--limit", 1, 1'000'000)).value_or(50)));
        return call.answer(report(log, Times{call.now(), call.zone()}));
    }
    const auto settings = service::notificationsOf(TRY(service::Configuration::load()));
    if (settings->channels.empty())
        return fail({ProblemCode::Usage,
                     "there is no channel to tell",
                     {.file = service::Configuration::path()},
                     "Add one, such as: channels: {phone: {kind: ntfy, topic: A-LONG-SECRET-NAME}}"});
    std::signal(SIGPIPE, SIG_IGN);
    return call.has("--test") ? sendSample(call, *settings) : sendWhatIsDue(call, settings);
}

Operation notifyOperation() {
    return {.name = "notify",
            .summary = "Send each channel what is due to it, once.",
            .details = "It suits a crontab, and exits 1 if something is still owed. `serve` and the console "
                       "send all the time.\n"
                       "The channels are in ~/.config/stillgreen/config.yaml.",
            .example = "stillgreen notify --test ops\nstillgreen notify --now\nstillgreen notify --log",
            .parameters = {{"--now", "", "Pass over waits and back-offs."},
                           {"--test", "CHANNEL", "Only send that channel a sample."},
                           {"--log", "", "Only show what was sent, when, and each receiver's answer."},
                           {"--limit", "N", "How many messages of the log. By default 50."}},
            .run = runNotify,
            .usesClock = true};
}

} // namespace

Operations serviceOperations() {
    return {notifyOperation()};
}

} // namespace stillgreen
