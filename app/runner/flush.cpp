#include "app/runner/flush.h"

#include "app/runner/delivery.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace stillgreen {
namespace {

/// Where a spooled report was meant to go. A ledger's URL is noted without its password, which `ledger` may
/// have.
std::optional<Destination> destinationOf(const SpoolNote& note, const Ledger& ledger) {
    if (const Result<ServerAddress> server = note.server.resolved())
        return Destination::of(*server);
    if (!note.server.url.empty())
        return Destination::of(note.server);
    if (note.destination.empty())
        return std::nullopt;
    return Destination::of(note.destination == ledger.identity() ? ledger : Ledger(note.destination));
}

using BacklogsByName = std::map<std::string, std::pair<Destination, Backlog>>;

/// The reports of a destination that the user has named, and its strays.
Backlog backlogClaimedBy(const Destination& destination) {
    std::vector<std::string> files = destination.spool().files();
    std::ranges::move(destination.strayFiles(), std::back_inserter(files));
    return readBacklog(files);
}

/// Gives each report that is not in `backlogs` yet to the destination that its note names.
void addOtherBacklogs(BacklogsByName& backlogs, const Ledger& ledger) {
    std::set<std::string> claimed;
    for (const auto& [name, each] : backlogs)
        for (const SpooledReport& spooled : each.second)
            claimed.insert(spooled.file);
    for (SpooledReport& spooled : backlogOfUser(ledger)) {
        if (claimed.contains(spooled.file))
            continue;
        if (const std::optional<Destination> destination = destinationOf(spooled.note, ledger))
            backlogs.try_emplace(destination->name(), *destination, Backlog())
                .first->second.second.push_back(std::move(spooled));
    }
}

struct Flush {
    DestinationFlags destination;
    bool discards = false;
    bool detaches = false;
};

struct Flushed {
    std::size_t delivered = 0;
    std::size_t discarded = 0;
    Backlog left;
    std::vector<std::string> notes;
};

std::size_t countOfRemoved(const Backlog& backlog) {
    return std::ranges::count_if(backlog,
                                 [](const SpooledReport& spooled) { return stampOf(spooled.file).empty(); });
}

std::size_t discardSetAside(const Backlog& backlog) {
    Backlog setAside;
    std::ranges::copy_if(backlog, std::back_inserter(setAside), &SpooledReport::isSetAside);
    for (const SpooledReport& spooled : setAside)
        Spool::remove(spooled.file);
    return countOfRemoved(setAside);
}

Result<Flushed> flushReports(const Flush& request, const Context& context) {
    Flushed flushed;
    const DestinationFlags flags = withOptions(request.destination, context.options);
    const Warn warn = [&](std::string_view text) { flushed.notes.emplace_back(text); };
    const Destination chosen = Destination::chosen(flags, context.ledger, warn);
    if (chosen.mistake())
        return fail(*chosen.mistake());
    if (request.detaches)
        return flushInBackground(chosen).map([&] { return flushed; });

    const bool isNamed = flags.to || flags.toFile || flags.db || flags.server;
    const auto whatIsLeft = [&] {
        return isNamed ? backlogClaimedBy(chosen) : backlogOfUser(context.ledger);
    };
    if (request.discards)
        flushed.discarded = discardSetAside(whatIsLeft());

    BacklogsByName backlogs;
    if (isNamed || chosen.isServer())
        backlogs.try_emplace(chosen.name(), chosen, backlogClaimedBy(chosen));
    if (!isNamed)
        addOtherBacklogs(backlogs, context.ledger);
    for (const auto& [name, each] : backlogs) {
        const auto& [destination, backlog] = each;
        const Result<void> outcome = flushNow(destination, backlog, warn);
        const std::size_t gone = countOfRemoved(backlog);
        if (!outcome && gone < backlog.size())
            warn("warning: " + describe(outcome.error()));
        flushed.delivered += gone;
    }
    flushed.left = whatIsLeft();
    return flushed;
}

Reply showFlushed(const Flushed& flushed, const Flush& request, const Options& /*options*/) {
    if (request.detaches)
        return {documentOf(""), exitFine, flushed.notes};
    const Backlog& left = flushed.left;
    const auto page = [&] {
        const std::string discarding =
            request.discards ? fmt::format("Discarded {}. ", counted(flushed.discarded, "report")) : "";
        Page text;
        text.line(fmt::format("{}Delivered {}. {} left.", discarding, counted(flushed.delivered, "report"),
                              left.empty() ? "None" : std::to_string(left.size())));
        std::ranges::move(report(left).page().blocks, std::back_inserter(text.blocks));
        return text;
    };
    const auto asJson = [&] {
        Json result{{"delivered", flushed.delivered}, {"discarded", flushed.discarded}};
        result.update(report(left).json());
        return result;
    };
    return {{page, asJson}, exitAttentionIf(!left.empty()), flushed.notes};
}

} // namespace

Parameters withDestinationFlags(const Accessor<DestinationFlags>& flags, Parameters parameters) {
    parameters.insert(
        parameters.end(),
        {{flags.part(&DestinationFlags::toFile), "--to-file", "FILE",
          "Report to the `stillgreen serve` whose URL this file holds, as https://HOST:PORT/ping/KEY. By "
          "default $STILLGREEN_TO, else $STILLGREEN_SERVER, else the ledger."},
         {flags.part(&DestinationFlags::to), "--to", "URL",
          "The same URL as an argument. Other users can see it for a moment, so prefer the file."},
         {flags.part(&DestinationFlags::server), "--server", "URL",
          "Report to this server with your token, in place of a ping key. It needs the role editor."},
         {flags.part(&DestinationFlags::caFile), "--ca-file", "FILE",
          "A CA bundle (PEM) for verifying that server. By default $STILLGREEN_CA_FILE, else the "
          "system's."}});
    return parameters;
}

DestinationFlags withOptions(DestinationFlags flags, const Options& options) {
    flags.db = options.db;
    flags.isInsecure = options.isInsecure;
    return flags;
}

Operation flushOperation() {
    return {.name = "flush",
            .summary = "Deliver the reports that are waiting on this machine, or were set aside.",
            .details =
                "What cannot be delivered within a few seconds is left to a background process. Exits 1 "
                "if any report is left.\nGiven a server or --db, it delivers only that destination's "
                "reports, and those that had no destination.",
            .example = "stillgreen flush\nstillgreen flush --to-file ~/.config/stillgreen/server.url",
            .parameters = withDestinationFlags(
                &Flush::destination,
                {{&Flush::discards, "--discard", "",
                  "Delete the reports that are set aside, and do not try them again."},
                 {&Flush::detaches, backgroundFlag, "",
                  "Only detach, and go on trying for one destination until nothing waits. `run` does this "
                  "by itself."}}),
            .run = answeredBy(flushReports, showFlushed),
            .reach = {Place::Anywhere},
            .keepsAuthors = true,
            .usesClock = true};
}

} // namespace stillgreen
