#include "app/discovery/operations.h"

#include "app/config/config_file.h"
#include "app/config/new_entry.h"
#include "app/discovery/survey.h"
#include "app/discovery/user_crontab.h"
#include "app/operation/client.h"
#include "app/operation/status_query.h"
#include "app/sources/importing.h"
#include "app/sources/operations.h"
#include "app/sources/syncing.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/cron_names.h"
#include "snapshots/importers/cron_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

using discovery::CrontabEdit;

Page differencePage(const CrontabEdit& edit) {
    std::vector<Line> lines;
    for (const auto& [before, after, warnings] : edit.shown) {
        lines.emplace_back("- " + before, Tone::Bad);
        lines.emplace_back("+ " + after, Tone::Good);
        for (const std::string& warning : warnings)
            lines.emplace_back("! " + warning, Tone::Warning);
    }
    for (const std::string& warning : edit.warnings)
        lines.emplace_back("! " + warning, Tone::Warning);
    Page page;
    page.paragraph(std::move(lines));
    if (edit.hidesStatus)
        page.line("While a line can hide a failure, the answer is at best unverified. Mend it with `crontab "
                  "-e`, and run `stillgreen discover --adopt` again.");
    return page;
}

/// Adds those of the machine's timers that no source polls yet, and polls them.
Result<std::vector<sources::Polled>> adoptTimers(const discovery::Survey& survey, const Ledger& ledger) {
    std::vector<sources::Source> added;
    for (const discovery::Candidate& timers : survey.timers) {
        const Json entry = Json::parse(timers.entry);
        const auto pollsThem = [&](const sources::Source& source) {
            return source.kind.name == "systemd" &&
                   (Json::parse(source.entry).value("user", "") == "true") == entry.contains("user");
        };
        if (std::ranges::any_of(TRY(readConfiguration(sources::sourcesIn)), pollsThem))
            continue;
        TRY(writeConfiguration(TRY(configurationWith("source", timers.name, entry)), entry));
        added.push_back(TRY(sources::Source::from(timers.name, entry)));
    }
    return sources::pollEach(ledger, added);
}

/// What `--adopt` or `--undo` did, or would do.
struct Adoption {
    CrontabEdit edit;
    std::vector<sources::Polled> polls;
    std::vector<std::string> notes;
    bool wasShown = false; ///< The user has seen the difference already, in a question.
    bool isApplied = false;
    std::vector<std::string> watched; ///< What reports or is polled after `--adopt`.
    std::vector<std::string> unwatched;
};

/// Says which of the jobs that were found are now watched, and which are not.
void addCoverage(Adoption& adoption, const discovery::Survey& survey, bool pollsTimers) {
    const CrontabEdit& edit = adoption.edit;
    const crontabs::Table table = crontabs::readTable(adoption.isApplied ? edit.after : edit.before, false);
    for (const crontabs::Entry& entry : table.entries) {
        if (const std::string lane = crontabs::laneReportedTo(entry.command); !lane.empty())
            adoption.watched.push_back(lane + ", in your crontab");
        else
            adoption.unwatched.push_back(fmt::format("line {} of your crontab", entry.number));
    }
    // The first place is the user's own crontab.
    for (const discovery::Place& place : std::span(survey.places).subspan(1)) {
        const std::string jobs = fmt::format("{}: {}", place.name, counted(place.jobs, "job"));
        if (place.isUnread)
            adoption.unwatched.push_back(place.name + ", which could not be read");
        else if (place.jobs > 0)
            (pollsTimers && place.isPolled ? adoption.watched : adoption.unwatched).push_back(jobs);
    }
    for (const discovery::Candidate& candidate : survey.elsewhere)
        adoption.unwatched.push_back(candidate.name + ", until it is added as a source");
}

/// Takes back one adoption: the wrapping of the crontab if it did that, and the sources that it added.
struct UndoAdoption {
    bool unwraps = false;
    std::vector<std::string> sources;

    static Operation operation();
};

Result<std::string> undoAdoption(const UndoAdoption& request, const Context& context) {
    std::vector<std::string> sentences;
    if (request.unwraps) {
        const CrontabEdit edit = TRY(CrontabEdit::unwrapping(context));
        TRY(edit.apply(context.ledger));
        sentences.push_back(fmt::format("Put back {} of your crontab.", counted(edit.shown.size(), "line")));
    }
    for (const std::string& name : request.sources) {
        TRY(answer(Request::of(RemoveSource{name, true}, context.options), context));
        sentences.push_back(fmt::format("Removed the source {}.", name));
    }
    return fmt::to_string(fmt::join(sentences, " "));
}

Operation UndoAdoption::operation() {
    const auto show = [](const std::string& sentence) {
        return Reply{{[&] { return Page().line(sentence); },
                      [&]() -> Json {
                          return {{"message", sentence}};
                      }}};
    };
    return {.run = answeredBy(undoAdoption, show), .keepsAuthors = true};
}

using SurveyOrAdoption = std::variant<discovery::Survey, Adoption>;

/// Jobs are wrapped only by the word of somebody who has seen the difference, or by `--yes`.
Result<Adoption> editCrontab(Adoption adoption, const Discover& request, const Context& context) {
    const CrontabEdit& edit = adoption.edit;
    if (request.dryRun)
        return adoption;
    if (!edit.shown.empty()) {
        adoption.wasShown = context.caller.confirm && !request.isConfirmed;
        adoption.isApplied = adoption.wasShown ? context.caller.confirm(differencePage(edit),
                                                                        "Make this change to your crontab?")
                                               : request.isConfirmed || !edit.wraps;
    }
    if (adoption.isApplied || (edit.shown.empty() && !edit.events.empty()))
        TRY(edit.apply(context.ledger));
    return adoption;
}

std::string adoptionInWords(const Adoption& adoption, bool dryRun) {
    const std::string lines = counted(adoption.edit.shown.size(), "line");
    if (adoption.edit.shown.empty())
        return "Your crontab has no line to change.";
    if (dryRun)
        return fmt::format("That would change {} of your crontab.", lines);
    if (!adoption.isApplied)
        return "Your crontab was not changed. Give --yes to change it.";
    if (!adoption.edit.wraps)
        return fmt::format("Put back {} of your crontab{}.", lines,
                           adoption.edit.warnings.empty() ? ", and retired their lanes" : "");
    const std::string& server = adoption.edit.server;
    return fmt::format(
        "Wrapped {} of your crontab. It was kept as {}, and `stillgreen discover --undo{}` puts it back.",
        lines, CrontabEdit::backupPath(), server.empty() ? "" : " --server " + shellWord(server));
}

Page adoptionPage(const Adoption& adoption, bool dryRun) {
    Page page = sources::report(adoption.polls).page();
    if (!adoption.wasShown)
        std::ranges::copy(differencePage(adoption.edit).blocks, std::back_inserter(page.blocks));
    page.line(adoptionInWords(adoption, dryRun));
    page.bullets("Watched", adoption.watched).bullets("Not watched", adoption.unwatched);
    if (!adoption.polls.empty())
        page.line(fmt::format("The sources are in {}. Keep `stillgreen serve` running, or the console open, "
                              "to have them polled.",
                              configurationFile()));
    return page;
}

Json adoptionJson(const Adoption& adoption) {
    const auto lineJson = [](const auto& line) -> Json {
        return {{"before", line.before}, {"after", line.after}, {"warnings", line.warnings}};
    };
    Json result = sources::report(adoption.polls).json();
    result["crontab"] = {{"changed", adoption.isApplied},
                         {"lines", json::arrayOf(adoption.edit.shown, lineJson)},
                         {"warnings", adoption.edit.warnings}};
    return result;
}

Reply showDiscovery(const SurveyOrAdoption& found, const Discover& request, const Options& /*options*/) {
    if (const auto* survey = std::get_if<discovery::Survey>(&found))
        return {report(*survey), exitStatusOf(survey->standing())};
    const auto& adoption = std::get<Adoption>(found);
    const bool anyFailed = std::ranges::any_of(
        adoption.polls, [](const sources::Polled& each) { return each.failure.has_value(); });
    const bool wasDeclined = !adoption.isApplied && !adoption.edit.shown.empty() && !request.dryRun;
    Reply reply{
        {[&] { return adoptionPage(adoption, request.dryRun); }, [&] { return adoptionJson(adoption); }},
        exitAttentionIf(anyFailed || wasDeclined),
        adoption.notes};
    if (request.adopts && (adoption.isApplied || !adoption.polls.empty()))
        reply.undo = Request::of(
            UndoAdoption{adoption.isApplied, transformed(adoption.polls, &sources::Polled::source)});
    return reply;
}

Result<SurveyOrAdoption> discoverJobs(const Discover& request, const Context& context) {
    if (request.adopts && request.undoes)
        return fail(ProblemCode::Usage, "give --adopt or --undo, and not both");
    Adoption adoption;
    if (request.undoes) {
        adoption.edit = TRY(CrontabEdit::unwrapping(context));
        return editCrontab(std::move(adoption), request, context);
    }
    discovery::Survey survey = TRY(discovery::surveyMachine(request.root, readingForImport(context)));
    if (!request.adopts)
        return survey;
    for (const discovery::Place& place : survey.places)
        if (place.isUnread)
            adoption.notes.push_back(fmt::format("{} could not be read: {}", place.name, place.remark));
    const bool isForServer = context.server != nullptr;
    if (!isForServer && request.dryRun)
        for (const discovery::Candidate& timers : survey.timers)
            adoption.notes.push_back(
                fmt::format("the source {} would be polled, unless those timers are already.", timers.name));
    else if (!isForServer)
        adoption.polls = TRY(adoptTimers(survey, context.ledger));
    adoption.edit = TRY(CrontabEdit::wrapping(context));
    if (isForServer && !survey.timers.empty())
        adoption.edit.warnings.push_back(
            fmt::format("This machine's systemd timers are not adopted, since a server polls only its own. "
                        "To have one report, declare its lane with `lane add --calendar`, and put "
                        "`stillgreen run LANE --server {} --` before the command in its ExecStart.",
                        shellWord(context.options.server)));
    adoption = TRY(editCrontab(std::move(adoption), request, context));
    if (!request.dryRun)
        addCoverage(adoption, survey, !isForServer);
    return adoption;
}

} // namespace

Operation Discover::operation() {
    return {
        .name = "discover",
        .summary = "Find this machine's scheduled jobs, and say how they are.",
        .details = "It needs no configuration, writes nothing and contacts nothing. It exits 1 if a job "
                   "is in trouble,\nand 3 if some job's outcome cannot be seen.",
        .example = "stillgreen discover\nstillgreen discover --adopt",
        .parameters = {{&Discover::adopts, "--adopt", "",
                        "Poll the timers from now on, and offer to wrap the jobs of your crontab. With a "
                        "server, only the crontab is adopted."},
                       {&Discover::undoes, "--undo", "", "Put the crontab's lines back as they were."},
                       {&Discover::isConfirmed, "--yes", "", "Change the crontab without asking."},
                       {&Discover::dryRun, "--dry-run", "", "Only show what --adopt or --undo would change."},
                       {&Discover::root, "--root", "DIR", "Look for /etc, /run and /var below this folder."}},
        .run = answeredBy(discoverJobs, showDiscovery),
        .reach = {Place::Caller},
        .keepsAuthors = true,
        .usesClock = true};
}

Operations discoveryOperations() {
    return {Discover::operation()};
}

} // namespace stillgreen
