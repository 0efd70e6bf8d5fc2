#include "app/cli/job_parser.h"

#include "app/cli/commands.h"
#include "app/runner/operations.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::cli {
namespace {

using Words = std::span<const std::string>;

Words wordsBeforeJob(Words arguments) {
    return {arguments.begin(), std::ranges::find(arguments, "--")};
}

const Operation& runCommand() {
    return *std::ranges::find(commands(), "run", &Operation::name);
}

Parameters optionsOfRun() {
    Parameters options = runCommand().parameters;
    options.insert(options.begin(), globalOptions().begin(), globalOptions().end());
    return options;
}

bool takesValue(std::span<const Parameter> options, std::string_view flag) {
    const auto option = std::ranges::find(options, flag, &Parameter::name);
    return option != options.end() && !option->value.empty();
}

/// The position of the word `run`, if it is the command.
std::optional<std::size_t> positionOfRun(Words own) {
    const auto position = static_cast<std::size_t>(std::ranges::find(own, "run") - own.begin());
    if (position == own.size())
        return std::nullopt;
    const std::vector<Parameter> options = optionsOfRun();
    const auto followsFlag = [&](std::size_t at) { return at > 0 && takesValue(options, own[at - 1]); };
    for (std::size_t at = 0; at < position; ++at)
        if (!own[at].starts_with('-') && !followsFlag(at))
            return std::nullopt;
    // `--db $UNSET run` is far likelier than a ledger called `run`, but a guarded command must not be run.
    if (followsFlag(position) && std::ranges::count(own, "guard") > 0)
        return std::nullopt;
    return position;
}

bool looksLikeUrl(std::string_view word) {
    return contains(word, "://") || contains(word, "/ping/");
}

class JobLine {
public:
    void read(Words words) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            const std::string& word = words[at];
            const std::string flag = word.substr(0, word.find('='));
            const bool nextMayBeValue =
                flag == word && at + 1 < words.size() && !words[at + 1].starts_with("--");
            if (!word.starts_with('-'))
                positionals_.push_back(word);
            else if (std::ranges::count(options_, flag, &Parameter::name) == 0)
                passOverFlag(flag, word, nextMayBeValue ? words[++at] : "");
            else if (takesValue(options_, flag) && nextMayBeValue)
                values_[flag].push_back(words[++at]);
            else
                values_[flag].push_back(word.substr(std::min(flag.size() + 1, word.size())));
        }
    }

    Request finish() && {
        // In `run --to $UNSET backup`, the flag has taken the lane.
        for (const char* flag : {"--to", "--server"})
            if (const auto url = values_.find(flag);
                positionals_.empty() && url != values_.end() && !looksLikeUrl(url->second.back()))
                positionals_.push_back(std::exchange(url->second.back(), ""));
        if (positionals_.empty() && !afterUnknownFlags_.empty())
            positionals_.push_back(afterUnknownFlags_.back());
        for (const std::string& word : positionals_) {
            if (!values_.contains("LANE") && !looksLikeUrl(word))
                values_["LANE"] = {word};
            else
                addMistake(looksLikeUrl(word) ? "a URL with no flag" : inQuotes(word), word);
        }
        // Whoever wrote a URL did not mean the usual ledger.
        if (hasStrayUrl_ && !values_.contains("--db") && !values_.contains("--server"))
            values_.try_emplace("--to", std::vector<std::string>{""});
        return request();
    }

private:
    Request request() {
        Request request = Request::blank(runCommand());
        Job& job = request.as<RunJob>().job;
        job.mistakes = mistakes_;
        for (const Parameter& option : options_) {
            for (const std::string& text : values_[std::string(option.name)]) {
                if (const Result<void> read = option.argument.read(request, text, option.name); !read) {
                    job.mistakes.push_back(describe(read.error()) + ". It is ignored.");
                    job.isUnchecked = job.isUnchecked || option.name == "--min-size";
                }
            }
        }
        return request;
    }

    void passOverFlag(const std::string& flag, const std::string& word, const std::string& next) {
        std::vector<std::string_view> names;
        std::ranges::transform(options_, std::back_inserter(names), &Parameter::name);
        addMistake(looksLikeUrl(flag) ? "a URL with no flag" : inQuotes(flag), word + ' ' + next,
                   didYouMean(flag, names));
        // A mistyped check must not turn into no check, and so into a success.
        if (editDistance(flag, "--expect") <= 2 || editDistance(flag, "--min-size") <= 2)
            values_["--expect"].emplace_back();
        if (!next.empty())
            afterUnknownFlags_.push_back(next);
    }

    /// `written` may hold a key, so only `shown` is repeated.
    void addMistake(std::string_view shown, std::string_view written, std::string_view help = {}) {
        hasStrayUrl_ = hasStrayUrl_ || looksLikeUrl(written);
        mistakes_.emplace_back(
            trimmed(fmt::format("`run` does not take {}, and ignores it. {}", shown, help)));
    }

    const std::vector<Parameter> options_ = optionsOfRun();
    std::map<std::string, std::vector<std::string>> values_;
    std::vector<std::string> mistakes_;
    std::vector<std::string> positionals_;
    std::vector<std::string> afterUnknownFlags_; ///< Each is that flag's value, or else the lane.
    bool hasStrayUrl_ = false;
};

} // namespace

bool isWrappedJob(const std::vector<std::string>& arguments) {
    const Words own = wordsBeforeJob(arguments);
    return own.size() + 1 < arguments.size() && positionOfRun(own);
}

Request parseWrappedJob(const std::vector<std::string>& arguments) {
    const Words own = wordsBeforeJob(arguments);
    const std::size_t position = *positionOfRun(own);
    JobLine line;
    line.read(own.first(position));
    line.read(own.subspan(position + 1));
    Request request = std::move(line).finish();
    const Words job = Words(arguments).subspan(own.size() + 1);
    request.as<RunJob>().job.command.assign(job.begin(), job.end());
    return request;
}

} // namespace stillgreen::cli
