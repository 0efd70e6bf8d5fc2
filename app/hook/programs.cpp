#include "app/hook/programs.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <algorithm>
#include <re2/re2.h>

namespace stillgreen::hook {
namespace {

using Words = std::span<const std::string>;
using UseKind = ProgramUse::Kind;

/// Whether `word` is one of `flags`, has one before an `=`, or has a one-letter one in a group such as `-ni`.
bool isFlagAmong(std::string_view word, std::string_view flags) {
    return word.starts_with('-') && std::ranges::any_of(words(flags), [&](std::string_view flag) {
               if (flag.size() == 2 && !word.starts_with("--"))
                   return contains(word.substr(0, word.find_first_of("=./")), flag.substr(1));
               return word.substr(0, word.find('=')) == flag;
           });
}

bool hasFlag(Words arguments, std::string_view flags) {
    return std::ranges::any_of(arguments, [&](const std::string& word) { return isFlagAmong(word, flags); });
}

bool hasWord(Words arguments, std::string_view list) {
    return std::ranges::any_of(arguments, [&](const std::string& word) { return isOneOf(word, list); });
}

/// The arguments that are neither flags nor the values of `flagsWithValues`.
std::vector<std::string> operandsOf(Words arguments, std::string_view flagsWithValues = {}) {
    std::vector<std::string> operands;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (arguments[at] == "--") {
            std::ranges::copy(arguments.subspan(at + 1), std::back_inserter(operands));
            break;
        }
        if (!arguments[at].starts_with('-'))
            operands.push_back(arguments[at]);
        else if (isOneOf(arguments[at], flagsWithValues))
            ++at;
    }
    return operands;
}

std::vector<std::string> withoutFirst(std::vector<std::string> operands) {
    if (!operands.empty())
        operands.erase(operands.begin());
    return operands;
}

ProgramUse looksIf(bool onlyLooks) {
    return {onlyLooks ? UseKind::Looks : UseKind::Unknown};
}

ProgramUse useOfSed(Words arguments) {
    // Addresses, and the commands that only print or substitute. `w` and `e` are not among them.
    static const RE2 harmless(R"((?:\s|[;,{}!$~+=0-9pdqnNl]|/(?:\\.|[^\\/])*/I?)"
                              R"(|s/(?:\\.|[^\\/])*/(?:\\.|[^\\/])*/[gI]*|s\|[^|]*\|[^|]*\|[gI]*)*)");
    std::vector<std::string> scripts;
    for (std::size_t at = 1; at < arguments.size(); ++at)
        if (isOneOf(arguments[at - 1], "-e -ne --expression"))
            scripts.push_back(arguments[at]);
    std::vector<std::string> files = operandsOf(arguments, "-e -ne --expression");
    if (scripts.empty() && !files.empty()) {
        scripts.push_back(files.front());
        files = withoutFirst(std::move(files));
    }
    const bool isHarmless = !scripts.empty() && !hasFlag(arguments, "-f --file") &&
                            std::ranges::all_of(scripts, [](const std::string& script) {
                                return RE2::FullMatch(script, harmless);
                            });
    if (hasFlag(arguments, "-i --in-place"))
        return {.kind = isHarmless ? UseKind::WritesNamed : UseKind::Unknown, .written = std::move(files)};
    return isHarmless ? ProgramUse{UseKind::Looks, std::move(files)} : ProgramUse();
}

ProgramUse useOfAwk(Words arguments) {
    static const RE2 acts(R"(system|getline|print[^;}]*[>|])");
    std::vector<std::string> operands = operandsOf(arguments, "-F -v");
    if (operands.empty() || hasWord(arguments, "-f -i") || RE2::PartialMatch(operands.front(), acts))
        return {};
    return {UseKind::Looks, withoutFirst(std::move(operands))};
}

/// A search for a pattern that every line has is a way to print a file with line numbers.
ProgramUse useOfGrep(Words arguments) {
    if (hasFlag(arguments, "--pre"))
        return {};
    std::vector<std::string> operands = operandsOf(arguments, "-A -B -C -m -g -t --glob --type");
    const bool matchesAll = !operands.empty() && (operands[0].empty() || isOneOf(operands[0], "^ . .* $"));
    if (hasFlag(arguments, "-c -l -L -q --count --files --files-with-matches"))
        return {UseKind::Looks};
    return {.kind = UseKind::Looks,
            .printed = withoutFirst(std::move(operands)),
            .isSearch = !matchesAll || hasFlag(arguments, "-v")};
}

bool gitOnlyLooks(std::string_view command, Words rest) {
    const std::vector<std::string> operands =
        operandsOf(rest, "--contains --merged --no-merged --points-at --sort --format");
    if (isOneOf(command,
                "status diff log show blame annotate grep shortlog describe whatchanged version ls-files "
                "ls-tree ls-remote rev-parse rev-list cat-file merge-base check-ignore show-ref "
                "for-each-ref name-rev diff-tree diff-files diff-index range-diff cherry"))
        return !hasFlag(rest, "--output --open-files-in-pager") &&
               (command != "grep" || !hasFlag(rest, "-O"));
    if (isOneOf(command, "branch tag"))
        return hasFlag(rest, "-l --list") ||
               (operands.empty() &&
                !hasFlag(rest, "-u --set-upstream-to --unset-upstream --edit-description"));
    if (command == "config")
        return hasWord(rest, "--get --get-all --get-regexp --list -l") ||
               (operands.size() == 1 && rest.size() == 1 && operands[0] != "edit");
    if (operands.empty())
        return isOneOf(command, "remote reflog submodule");
    return isOneOf(command, "stash worktree remote reflog submodule") &&
           isOneOf(operands[0], "list show status get-url");
}

ProgramUse useOfGit(Words arguments) {
    static const RE2 harmlessSetting(
        R"((?i)color\..*|core\.quotepath=.*|(core\.pager|pager\.\w+)=(cat|false)?)");
    bool hasOddSetting = false;
    std::string folder = ".";
    while (arguments.size() > 1 && arguments[0].starts_with('-')) {
        hasOddSetting =
            hasOddSetting || (arguments[0] == "-c" && !RE2::FullMatch(arguments[1], harmlessSetting));
        if (arguments[0] == "-C")
            folder = arguments[1];
        arguments = arguments.subspan(isOneOf(arguments[0], "-C -c --git-dir --work-tree") ? 2 : 1);
    }
    if (arguments.empty() || hasOddSetting)
        return {};
    const std::string& command = arguments[0];
    if (command == "--version" || gitOnlyLooks(command, arguments.subspan(1)))
        return {UseKind::Looks};
    if (isOneOf(command, "add fetch push branch tag"))
        return {UseKind::WritesNamed};
    if (isOneOf(command, "checkout switch restore reset stash pull merge rebase cherry-pick revert apply"))
        return {.written = {folder}};
    return {};
}

ProgramUse useOfWriter(std::string_view program, Words arguments) {
    std::vector<std::string> written = operandsOf(arguments);
    if (isOneOf(program, "cp ln mv") && (written.size() < 2 || hasFlag(arguments, "-t --target-directory")))
        return {};
    if (isOneOf(program, "cp ln"))
        written.erase(written.begin(), written.end() - 1);
    return {.kind = UseKind::WritesNamed, .written = std::move(written)};
}

/// A package manager is expected to rewrite its own files. A formatter or generator is expected to rewrite
/// the paths that it is given, or else its folder.
ProgramUse useOfOther(const Invocation& invocation) {
    static const RE2 rewrites(
        R"((.*[/:_-])?(fmt|format|fix|write|generate|codegen|black|isort|gofmt|rustfmt))"
        R"((\.sh)?)");
    const Words all = invocation.arguments;
    if (hasWord(all, "install add update tidy") &&
        isOneOf(invocation.program(), "npm pnpm yarn cargo go uv poetry"))
        return {.written = {"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "Cargo.toml",
                            "Cargo.lock", "go.mod", "go.sum", "pyproject.toml", "uv.lock", "poetry.lock"}};
    const bool isRewriter =
        std::ranges::any_of(all, [](const std::string& word) { return RE2::FullMatch(word, rewrites); }) ||
        (invocation.program() == "perl" && hasWord(all, "-i -pi"));
    if (!isRewriter || hasFlag(all, "--check --dry-run --diff"))
        return {};
    std::vector<std::string> paths = operandsOf(all.subspan(1));
    std::erase_if(paths, [&](const std::string& path) {
        return RE2::FullMatch(path, rewrites) || stampOf(pathFrom(invocation.folder, path)).empty();
    });
    if (paths.empty())
        paths.emplace_back(".");
    return {.written = std::move(paths)};
}

/// The use of the command that `xargs` or `find -exec` runs, on files that are not known.
ProgramUse useOfNested(Words command) {
    return looksIf(useOf({.arguments = {command.begin(), command.end()}}).kind == UseKind::Looks);
}

ProgramUse useOfFind(Words arguments) {
    if (hasWord(arguments, "-delete -ok -okdir -fprint -fprint0 -fprintf -fls"))
        return {};
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (!isOneOf(*word, "-exec -execdir"))
            continue;
        const auto end =
            std::find_if(word, arguments.end(), [](const std::string& each) { return isOneOf(each, "; +"); });
        if (useOfNested({word + 1, end}).kind != UseKind::Looks)
            return {};
        word = end - 1;
    }
    return {UseKind::Looks};
}

ProgramUse useOfXargs(Words arguments) {
    while (arguments.size() > 1 && arguments[0].starts_with('-'))
        arguments = arguments.subspan(isOneOf(arguments[0], "-n -I -P -L -d") ? 2 : 1);
    return isOneOf(arguments.empty() ? "" : arguments[0], "xargs find") ? ProgramUse()
                                                                        : useOfNested(arguments);
}

/// Whether a variable that is set for a program could not make it start another.
bool isHarmlessAssignment(const std::string& assignment) {
    static const RE2 harmless(
        R"((LC_\w+|LANG|TZ|TERM|COLUMNS|\w*COLORS?|GIT_OPTIONAL_LOCKS)=.*|\w*PAGER=(cat)?)");
    return RE2::FullMatch(assignment, harmless);
}

ProgramUse useOfLooker(std::string_view program, Words arguments) {
    if (isOneOf(program, "cat tac nl less more bat batcat Get-Content"))
        return {UseKind::Looks,
                operandsOf(arguments, program == "nl" ? "-b -w -s -v -n" : "-r --line-range")};
    if (isOneOf(program, "head tail"))
        return {UseKind::Looks, operandsOf(arguments, "-n -c --lines --bytes")};
    if (program == "jq")
        return {UseKind::Looks, withoutFirst(operandsOf(arguments))};
    if (isOneOf(program, "grep egrep fgrep rg"))
        return useOfGrep(arguments);
    if (isOneOf(program, "awk gawk mawk"))
        return useOfAwk(arguments);
    if (isOneOf(program, "sort tree"))
        return looksIf(!hasFlag(arguments, "-o --output --compress-program"));
    if (isOneOf(program, "uniq xxd"))
        return looksIf(operandsOf(arguments, "-f -s -l -c").size() < 2);
    if (isOneOf(program, "fd fdfind"))
        return looksIf(!hasFlag(arguments, "-x -X --exec --exec-batch"));
    if (program == "date")
        return looksIf(!hasWord(arguments, "-s") && !hasFlag(arguments, "--set"));
    if (program == "command")
        return looksIf(hasFlag(arguments.first(std::min<std::size_t>(arguments.size(), 1)), "-v -V"));
    if (isOneOf(program, "env hostname"))
        return looksIf(arguments.empty());
    // These two are a way out of a block.
    if (program == "stillgreen" || program.ends_with("/stillgreen"))
        return looksIf(arguments.size() > 1 && arguments[0] == "hook" &&
                       isOneOf(arguments[1], "status forget"));
    return looksIf(isOneOf(program,
                           "ls pwd cd pushd popd echo printf true false : test [ [[ set read exit sleep wc "
                           "stat file du df which type whoami id uname printenv ps pgrep basename dirname "
                           "realpath readlink diff cmp comm cut tr paste fold expand column seq od hexdump "
                           "strings ag md5sum sha1sum sha256sum cksum"));
}

ProgramUse useByName(const Invocation& invocation) {
    const std::string_view program = invocation.program();
    const Words arguments = Words(invocation.arguments).subspan(1);
    if (program == "git")
        return useOfGit(arguments);
    if (program == "sed")
        return useOfSed(arguments);
    if (program == "find")
        return useOfFind(arguments);
    if (program == "xargs")
        return useOfXargs(arguments);
    if (isOneOf(program, "cp mv rm rmdir ln mkdir touch chmod tee truncate"))
        return useOfWriter(program, arguments);
    ProgramUse use = useOfLooker(program, arguments);
    return use.kind == UseKind::Looks ? use : useOfOther(invocation);
}

} // namespace

ProgramUse useOf(const Invocation& invocation) {
    if (invocation.arguments.empty())
        return {UseKind::Looks};
    ProgramUse use = useByName(invocation);
    const bool mayWriteElsewhere = !use.written.empty() && invocation.hasUnknownWords;
    if (mayWriteElsewhere || !std::ranges::all_of(invocation.assignments, isHarmlessAssignment))
        use.kind = UseKind::Unknown;
    return use;
}

} // namespace stillgreen::hook
