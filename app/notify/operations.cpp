#include "app/notify/operations.h"

#include "app/config/config_file.h"
#include "app/config/new_entry.h"
#include "app/notify/reports.h"
#include "app/operation/recording.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <thread>

namespace stillgreen {
namespace {

notify::Reply sendSample(const notify::Channel& channel, const notify::Settings& settings, Instant now) {
    std::signal(SIGPIPE, SIG_IGN);
    const std::string home = settings.links.to({.topic = Topic::Outage}, now);
    return channel.deliver(notify::sampleMessage(channel.name, now), now,
                           [&](const Notice&) { return std::string(home); }, {});
}

/// How a channel answered a sample.
struct Trial {
    std::string channel;
    notify::Reply answer;
    std::vector<std::string> notes;
};

Reply showTrial(const Trial& trial) {
    const bool accepted = trial.answer.kind == notify::Reply::Kind::Accepted;
    const Line line(fmt::format("{} {} the sample: {}", trial.channel,
                                accepted ? "accepted" : "did not accept", trial.answer.text),
                    accepted ? Tone::Good : Tone::Bad);
    return {{[line] { return Page().line(line); },
             [&trial, accepted]() -> Json {
                 return {{"channel", trial.channel}, {"accepted", accepted}, {"answer", trial.answer.text}};
             }},
            exitAttentionIf(!accepted),
            trial.notes};
}

Result<Trial> testChannel(const std::string& name, const notify::Settings& settings, Instant now) {
    const notify::Channel* channel = settings.channel(name);
    if (channel == nullptr) {
        std::vector<std::string_view> names;
        std::ranges::transform(settings.channels, std::back_inserter(names), &notify::Channel::name);
        return fail(ProblemCode::Usage, "there is no channel " + inQuotes(name),
                    didYouMean(name, names, "Add it to " + configurationFile()));
    }
    return Trial{name, sendSample(*channel, settings, now)};
}

using SendingProgress = notify::Sender::Progress;

Result<SendingProgress> sendWhatIsDue(const Ledger& ledger, std::shared_ptr<const notify::Settings> settings,
                                      bool isImmediate) {
    using Pace = notify::Sender::Pace;
    constexpr Duration betweenLooks(10);
    notify::Sender sender(ledger, std::move(settings), isImmediate ? Pace::OnceNow : Pace::Once);
    sender.keepBookmark(false);
    SendingProgress progress = TRY(sender.step(clockNow()));
    const auto warnings = progress.warnings;
    while (progress.isBusy) {
        std::this_thread::sleep_for(tick);
        sender.awaitAttempts(betweenLooks);
        progress = TRY(sender.step(clockNow()));
    }
    progress.warnings = warnings;
    return progress;
}

using SendingLog = std::vector<notify::LogEntry>;
using Notified = std::variant<SendingProgress, Trial, SendingLog>;

/// A server's callers may only read the log. The server sends by itself.
Permission permissionToNotify(const std::any& arguments) {
    return std::any_cast<const Notify&>(arguments).showsLog ? Permission{Role::Viewer, std::set<Grant>()}
                                                            : Permission();
}

Result<Notified> notifyChannels(const Notify& request, const Context& context) {
    if (request.showsLog)
        return notify::sendingLog(context.ledger, request.logLimit);
    const auto settings =
        std::make_shared<const notify::Settings>(TRY(readConfiguration(notify::Settings::read)));
    if (settings->channels.empty())
        return fail({ProblemCode::Usage,
                     "no channel is configured",
                     {.file = configurationFile()},
                     "Add one, such as: stillgreen channel add ntfy topic=A-LONG-SECRET-NAME"});
    std::signal(SIGPIPE, SIG_IGN);
    if (!request.testedChannel.empty())
        return testChannel(request.testedChannel, *settings, context.now());
    return sendWhatIsDue(context.ledger, settings, request.isImmediate);
}

Reply showNotified(const Notified& notified, const Notify& /*request*/, const Options& options) {
    const Times times{clockNow(), options.zone()};
    if (const auto* trial = std::get_if<Trial>(&notified))
        return showTrial(*trial);
    if (const auto* log = std::get_if<SendingLog>(&notified))
        return {report(*log, times)};
    const auto& progress = std::get<SendingProgress>(notified);
    const bool isAnyOwed =
        std::ranges::any_of(progress.channels, [](const auto& channel) { return channel.owed > 0; });
    Reply reply{report(progress, times), exitAttentionIf(isAnyOwed)};
    for (const std::string& warning : progress.warnings)
        reply.notes.push_back("warning: " + warning);
    return reply;
}

Result<Trial> addChannel(const AddChannel& request, const Context& context) {
    const std::string& name = request.entry.chosenName();
    const Json entry = TRY(request.entry.json(context.caller));
    const notify::Channel channel = TRY(notify::Channel::from(name, entry));
    const notify::Settings settings = TRY(readConfiguration(notify::Settings::read));
    const std::string text = TRY(configurationWith("channel", name, entry));
    Trial trial{channel.name, sendSample(channel, settings, context.now())};
    if (request.entry.dryRun)
        return trial;
    if (trial.answer.kind != notify::Reply::Kind::Accepted)
        return fail(ProblemCode::SourceError,
                    "the channel was not added, since it did not accept a sample: " + trial.answer.text);
    TRY(writeConfiguration(text, entry));
    trial.notes.push_back(fmt::format("added {} to {}. It is told of {}.", channel.name, configurationFile(),
                                      settings.routes.empty() ? "every incident"
                                                              : "the incidents that no route there matches"));
    return trial;
}

Result<Trial> setChannel(const SetChannel& request, const Context& context) {
    const std::string& name = request.change.name;
    const Json entry = TRY(request.change.json("channel", context.caller));
    const notify::Channel channel = TRY(notify::Channel::from(name, entry));
    const std::string text = TRY(configurationReplacing("channel", name, entry));
    // The rest of the file gives the sample only its link, so a fault there does not keep this channel from
    // being mended.
    notify::Settings settings;
    std::ignore =
        decodeConfiguration(text, [&](const json::Value& root) { settings = notify::Settings::read(root); });
    Trial trial{name, sendSample(channel, settings, context.now())};
    if (request.change.dryRun)
        return trial;
    if (trial.answer.kind != notify::Reply::Kind::Accepted)
        return fail(ProblemCode::SourceError,
                    "the channel was not changed, since it did not accept a sample: " + trial.answer.text);
    TRY(writeConfiguration(text, entry));
    trial.notes.push_back(fmt::format("changed {} in {}.", name, configurationFile()));
    return trial;
}

struct RemovedChannel {
    std::string name;
    bool wasLast = false;
};

Result<RemovedChannel> removeChannel(const RemoveChannel& request, const Context& context) {
    const std::string text = TRY(configurationReplacing("channel", request.name, Json()));
    const Result<void> read = decodeConfiguration(text, notify::Settings::read);
    for (const std::string user : {"route", "report"})
        if (!read && read.error().where.path.starts_with(user))
            return fail({ProblemCode::Usage,
                         fmt::format("the channel was not removed, since a {} would then be at fault: {}",
                                     user, read.error().message),
                         {.file = configurationFile(), .path = read.error().where.path},
                         fmt::format("Take the channel out of that {} first.", user)});
    const bool isLast = TRY(configuredEntries("channel")).size() == 1;
    TRY(writeConfiguration(text, Json::object()));
    TRY(retireIfPresent(context.ledger, {notify::laneOfChannel(request.name)}, context.now()));
    return RemovedChannel{request.name, isLast};
}

Reply showRemovedChannel(const RemovedChannel& removed) {
    const std::string sentence =
        fmt::format("Removed the channel {}.{}", removed.name,
                    removed.wasLast ? " No channel is left, so nobody is told." : "");
    return {{[sentence] { return Page().line(sentence); },
             [&]() -> Json {
                 return {{"removed", removed.name}};
             }}};
}

} // namespace

Operation Notify::operation() {
    return {.name = "notify",
            .summary = "Send each channel what is due to it, once.",
            .details = "It suits a crontab, and exits 1 if something is still owed. `serve` and the console "
                       "send all the time.\n"
                       "The channels are in ~/.config/stillgreen/config.yaml.",
            .example = "stillgreen notify --test ops\nstillgreen notify --now\nstillgreen notify --log",
            .parameters = {{&Notify::isImmediate, "--now", "", "Pass over waits and back-offs."},
                           {&Notify::testedChannel, "--test", "CHANNEL", "Only send that channel a sample."},
                           {&Notify::showsLog, "--log", "",
                            "Only show what was sent, when, and each receiver's answer."},
                           {between(1, 1'000'000, &Notify::logLimit), "--limit", "N",
                            "How many messages of the log. By default 50."}},
            .run = answeredBy(notifyChannels, showNotified),
            .reach = {Place::Server, Role::Viewer, permissionToNotify},
            .keepsAuthors = true,
            .usesClock = true};
}

Operation AddChannel::operation() {
    static const std::string kinds = fmt::format("One of {}.", fmt::join(notify::kindNames(), ", "));
    const Accessor entry(&AddChannel::entry);
    return {.name = "channel add",
            .summary = "Send a channel a sample, and add it to config.yaml.",
            .details = "If the sample is not accepted, nothing is written. The file's comments are kept.",
            .example = "stillgreen channel add slack --name ops url.env=SLACK_URL",
            .parameters = {{entry.part(&NewEntry::kind), "KIND", "", kinds, {}, Presence::Required},
                           {entry.part(&NewEntry::keys), "KEY=VALUE", "",
                            "Its keys in config.yaml. A secret is url.env=NAME or url.file=PATH."},
                           {entry.part(&NewEntry::name), "--name", "NAME", "By default, its kind."},
                           {entry.part(&NewEntry::dryRun), "--dry-run", "", "Only send the sample."}},
            .run = answeredBy(addChannel, showTrial),
            .usesClock = true};
}

Operation SetChannel::operation() {
    const Accessor change(&SetChannel::change);
    return {.name = "channel set",
            .summary = "Change some of a channel's keys, if it then accepts a sample.",
            .details = "If the trial fails, nothing is written. The file's comments are kept.",
            .example = "stillgreen channel set ops url.env=NEW_SLACK_URL",
            .parameters = {{change.part(&EntryChange::name), "NAME", "", "Its name.", {}, Presence::Required},
                           {change.part(&EntryChange::keys), "KEY=VALUE", "",
                            "The keys to change, as for `channel add`."},
                           {change.part(&EntryChange::unset), "--unset", "KEY",
                            "A key to remove. May be repeated."},
                           {change.part(&EntryChange::dryRun), "--dry-run", "", "Only send the sample."}},
            .run = answeredBy(setChannel, showTrial),
            .usesClock = true};
}

Operation RemoveChannel::operation() {
    return {.name = "channel remove",
            .summary = "Remove a channel from config.yaml.",
            .details = "It is refused while a route or a report names the channel.",
            .example = "stillgreen channel remove ops",
            .parameters = {{&RemoveChannel::name, "NAME", "", "Its name.", {}, Presence::Required}},
            .run = answeredBy(removeChannel, showRemovedChannel),
            .usesClock = true};
}

Operations notifyOperations() {
    return {Notify::operation(), AddChannel::operation(), SetChannel::operation(),
            RemoveChannel::operation()};
}

} // namespace stillgreen
