#include "snapshots/importers/cron_names.h"

#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/shell_words.h"
#include "core/base/text.h"
#include "snapshots/importers/cron_launch.h"
#include "snapshots/importers/cron_secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace stillgreen::crontabs {
namespace {

/// Names that say nothing without the folder or the host that they are in.
constexpr std::string_view blandNames =
    "cron index main run job jobs task tasks script start app cli wp-cron api v1 v2";

std::string withoutExtension(std::string name, std::string_view extensions) {
    if (const std::size_t dot = name.rfind('.');
        dot != std::string::npos && isOneOf(name.substr(dot + 1), extensions))
        name.erase(dot);
    return name;
}

std::string stemOf(std::string_view word) {
    return withoutExtension(asciiLower(baseNameOf(word)),
                            "sh bash py php pl rb js mjs ts r jar phar job cgi");
}

/// A word such as `renew` or `db:backup`. One with a digit or a capital could be a password.
bool isPlainWord(std::string_view word) {
    constexpr std::size_t longestWord = 24;
    return !word.empty() && word.size() <= longestWord && isAsciiLetter(word.front()) &&
           word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_:.") == std::string_view::npos;
}

std::string nameOfScript(std::string_view path) {
    std::string stem = stemOf(path);
    if (!isOneOf(stem, blandNames))
        return stem;
    const std::string value = valueOf(path);
    std::vector<std::string_view> folders = split(value, "/");
    folders.pop_back();
    std::erase_if(folders, [](std::string_view each) {
        return !isPlainWord(each) || isOneOf(each, "bin sbin scripts usr local opt");
    });
    return folders.empty() ? stem : fmt::format("{}-{}", folders.back(), stem);
}

/// The end of the URL's path, up to anything that could be a key, with the host where that says too little.
std::string nameOfUrl(std::string_view url) {
    const std::string address = redacted(url.substr(0, url.find_first_of("?#")));
    const std::vector<std::string_view> parts =
        split(std::string_view(address).substr(address.find("://") + 3), "/");
    const std::string_view server = parts.front().substr(parts.front().rfind('@') + 1);
    std::string name(server.substr(0, server.find(':')));
    const std::string host = name;
    for (const std::string_view part : std::span(parts).subspan(1)) {
        if (!isPlainWord(part) && !isOneOf(part, blandNames))
            break;
        name = isOneOf(stemOf(part), blandNames) ? host + '-' + stemOf(part) : stemOf(part);
        if (namesSecret(part))
            break;
    }
    return name;
}

/// The first plain operand, with a dash before it. A word after an option is passed over, since it may be
/// that option's value.
std::string subcommandIn(Words arguments) {
    std::string_view previous;
    for (const std::string_view word : arguments) {
        const bool mayBeValue =
            previous.starts_with('-') && !contains(previous, "=") && !isOneOf(previous, "-q --quiet");
        if (!mayBeValue && isPlainWord(word))
            return '-' + std::string(word);
        previous = word;
    }
    return {};
}

/// Takes an interpreter off the front of `job`, so that the script or the module comes first.
Words withoutInterpreter(Words job) {
    std::string program = baseNameOf(job.front());
    program.erase(program.find_last_not_of("0123456789.") + 1);
    if (!isOneOf(program,
                 "sh dash bash zsh ksh python pypy php perl ruby node nodejs Rscript java lua pwsh npx"))
        return job;
    const auto hasInlineCode = [&](std::string_view word) {
        return isOneOf(word, program.ends_with("sh") ? "-c" : "-c -e -r -E --eval");
    };
    const Words operands = afterOptions(job.subspan(1), "-d -W -X -I -cp -classpath --define");
    if (operands.empty() || std::ranges::any_of(job.first(job.size() - operands.size()), hasInlineCode))
        return job.first(1);
    return operands;
}

std::string nameOfJob(Words job) {
    job = withoutInterpreter(job);
    const std::string program = stemOf(job.front());
    const Words arguments = job.subspan(1);
    const auto url = std::ranges::find_if(arguments, [](std::string_view word) {
        return valueOf(word).starts_with("http") && contains(valueOf(word), "://");
    });
    if (url != arguments.end() && isOneOf(program, "curl wget lynx fetch http"))
        return nameOfUrl(valueOf(*url));
    const auto path =
        std::ranges::find_if(arguments, [](std::string_view word) { return valueOf(word).starts_with('/'); });
    if (path != arguments.end() && program == "run-parts")
        return baseNameOf(*path);
    if (path != arguments.end() && isOneOf(program, "find rsync logrotate") && isPlainWord(baseNameOf(*path)))
        return program + '-' + baseNameOf(*path);
    if (isOneOf(program,
                "manage django-admin artisan console occ wp drush magento rake rails flask npm yarn make "
                "git docker podman systemctl apt apt-get dnf certbot restic borg borgmatic kopia rclone "
                "duplicity aws gsutil gcloud dbt zfs zpool btrfs gitlab-rake gitlab-backup"))
        return program + subcommandIn(arguments);
    return nameOfScript(job.front());
}

/// The name of the first command that has the most to do with the job. Empty if the script cannot be read.
std::string nameOfWork(std::string_view script, int depth) {
    constexpr int deepestQuoting = 8;
    if (depth >= deepestQuoting)
        return {};
    const std::optional<CommandList> list = parseShell(script);
    if (!list)
        return {};
    const ShellCommand* chosen = nullptr;
    const auto rank = [](const ShellCommand& command) {
        const std::string program = launchOf(command).program;
        return std::pair(roleOf(command), !program.empty() && !isOneOf(program, "rm cat ps grep"));
    };
    anyPipeline(*list, [&](const Pipeline& pipeline) {
        for (const ShellCommand& command : pipeline.commands)
            if (!command.words.empty() && (chosen == nullptr || rank(command) > rank(*chosen)))
                chosen = &command;
        return false;
    });
    if (chosen == nullptr)
        return {};
    const Launch launch = launchOf(*chosen);
    if (!launch.script.empty())
        return nameOfWork(valueOf(launch.script), depth + 1);
    if (!launch.container.empty() && isOneOf(launch.program, "docker podman docker-compose kubectl")) {
        const std::string image = baseNameOf(launch.container);
        return image.substr(0, image.find_first_of(":@"));
    }
    return launch.job.empty() ? "" : nameOfJob(launch.job);
}

/// The program after which the first release named a lane. Ledgers hold those names, so this must not change.
std::string releasedName(std::string_view script) {
    bool skipping = false;
    for (const std::string_view word : shellWords(script)) {
        const std::string name = unquoted(word.substr(word.rfind('/') + 1));
        const bool looksLikeProgram = !name.empty() && (isAsciiLetter(name.front()) || contains(word, "/"));
        const bool isArgument = isAssignment(word) || name.ends_with(".lock") || word.starts_with('-');
        if (contains(shellOperators, word))
            skipping = word == "<" || word == ">";
        else if (isOneOf(name, "cd test [ [[ . source export sleep command if") || word.starts_with('#'))
            skipping = true;
        else if (!skipping && looksLikeProgram && !isArgument &&
                 !isOneOf(name, "nice ionice env exec nohup flock timeout chronic sudo then sh bash python "
                                "python3 perl php ruby node run-parts"))
            return withoutExtension(asciiLower(name), "sh py php pl rb js job");
    }
    return {};
}

std::string laneId(std::string name, std::string_view hash) {
    constexpr std::size_t longestName = 40;
    name = asciiLower(name);
    std::ranges::replace_if(
        name, [](char each) { return !isAsciiLetter(each) && !isDigit(each) && each != '_'; }, '-');
    return fmt::format("{}-{}", name.empty() || holdsToken(name) ? "job" : name.substr(0, longestName),
                       hash.substr(0, 8));
}

std::string commandHash(const Entry& entry) {
    return sha256(fmt::format("{}\n{}", entry.user, fmt::join(shellWords(entry.command), " ")));
}

std::string laneNamedAfter(const Entry& entry, const ReadOptions& options) {
    const std::string_view script = partsOf(entry.command).script;
    const std::string released = releasedName(script);
    std::string name = nameOfWork(script, 0);
    // An id that began with a dash would be taken for an option.
    name.erase(0, std::ranges::find_if(name, [](char each) { return isAsciiLetter(each) || isDigit(each); }) -
                      name.begin());
    if (name.empty() && !released.empty() && isAsciiLetter(released.front()))
        name = released;
    std::string lane = laneId(name, commandHash(entry));
    std::string former = laneId(released, commandHash(entry));
    return former != lane && options.hasLane(options.prefix + former) ? former : lane;
}

/// A hash that tells apart two lines with the same id but a different environment or input.
std::string variantOf(const Entry& entry) {
    return sha256(fmt::format("{}\n{}\n{}", commandHash(entry), entry.environment,
                              trimmed(partsOf(entry.command).input)));
}

} // namespace

std::string laneReportedTo(std::string_view command) {
    const std::vector<std::string_view> all = shellWords(command);
    auto word = std::ranges::find_if(
        all, [](std::string_view each) { return ('/' + unquoted(each)).ends_with("/stillgreen"); });
    std::vector<std::string> positional;
    while (word != all.end() && ++word != all.end() && *word != "--") {
        if (!word->starts_with('-'))
            positional.push_back(unquoted(*word));
        else if (!isOneOf(*word, "--json --shell --insecure") && !contains(*word, "="))
            ++word;
    }
    if (positional.size() < 2 || positional.front() != "run")
        return {};
    return positional[1];
}

std::vector<std::string> lanesOf(std::span<const Entry> entries, const ReadOptions& options) {
    std::vector<std::string> lanes;
    std::map<std::string, std::set<std::string>> variants;
    for (const Entry& entry : entries) {
        lanes.push_back(laneReportedTo(entry.command));
        if (lanes.back().empty()) {
            lanes.back() = laneNamedAfter(entry, options);
            variants[lanes.back()].insert(variantOf(entry));
        }
    }
    // One command under two sets of variables is two jobs. Their hashes, and not their order, say which
    // keeps the plain id.
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const auto found = variants.find(lanes[index]);
        if (found == variants.end() || !laneReportedTo(entries[index].command).empty())
            continue;
        if (const std::string variant = variantOf(entries[index]); variant != *found->second.begin())
            lanes[index] += '-' + variant.substr(0, 8);
    }
    return lanes;
}

} // namespace stillgreen::crontabs
