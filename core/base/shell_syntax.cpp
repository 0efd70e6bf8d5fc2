#include "core/base/shell_syntax.h"

#include "core/base/shell_tokens.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::sh {
namespace {

/// A block has the status of its last pipeline, so that one is tested too.
void markTested(Pipeline& pipeline) {
    pipeline.isTested = true;
    if (ShellCommand& last = pipeline.commands.back(); !last.bodies.empty() && !last.bodies.back().empty())
        markTested(last.bodies.back().back());
}

/// A recursive descent parser. After an error it jumps to the end of the line, so that every loop stops.
class ShellParser {
public:
    explicit ShellParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

    std::optional<CommandList> parse() {
        skipLineEnds();
        if (isAtEnd())
            return CommandList();
        CommandList list = readList();
        if (hasFailed_ || !isAtEnd())
            return std::nullopt;
        return list;
    }

private:
    static constexpr int deepestNesting = 32;

    const Token& next() const { return tokens_[position_]; }
    bool isAtEnd() const { return next().kind == Token::Kind::End; }
    bool isAt(std::string_view choices) const { return !isAtEnd() && isOneOf(next().text, choices); }
    bool isAtCloser() const { return isAtEnd() || isAt(") } then elif else fi do done"); }
    std::string_view take() { return isAtEnd() ? std::string_view() : tokens_[position_++].text; }

    bool accept(std::string_view text) {
        if (!isAt(text))
            return false;
        ++position_;
        return true;
    }

    bool isAtLineEnd() const { return next().text == "\n"; }

    void skipLineEnds() {
        while (isAtLineEnd())
            ++position_;
    }

    void giveUp() {
        hasFailed_ = true;
        position_ = tokens_.size() - 1;
    }

    std::string_view expect(std::string_view text) {
        if (!isAt(text))
            giveUp();
        return take();
    }

    std::string_view textFrom(std::size_t first) const {
        if (hasFailed_)
            return {};
        return {tokens_[first].text.begin(), tokens_[position_ - 1].text.end()};
    }

    CommandList readList() {
        CommandList list;
        if (++depth_ > deepestNesting)
            giveUp();
        skipLineEnds();
        for (bool goesOn = true; goesOn && !hasFailed_;) {
            Pipeline& pipeline = list.emplace_back(readPipeline());
            if (isAt("&& || ; &") || isAtLineEnd())
                pipeline.link = take();
            skipLineEnds();
            if (pipeline.link.size() == 2)
                markTested(pipeline);
            goesOn = pipeline.isTested || (!pipeline.link.empty() && !isAtCloser());
        }
        --depth_;
        return list;
    }

    CommandList readCondition(std::string_view keywordAfter) {
        CommandList list = readList();
        for (Pipeline& pipeline : list)
            markTested(pipeline);
        expect(keywordAfter);
        return list;
    }

    Pipeline readPipeline() {
        const std::size_t first = position_;
        Pipeline pipeline{.isNegated = accept("!")};
        do {
            skipLineEnds();
            pipeline.commands.push_back(readCommand());
        } while (accept("| |&"));
        pipeline.text = textFrom(first);
        return pipeline;
    }

    ShellCommand readCommand() {
        const std::size_t first = position_;
        ShellCommand command;
        if (isAtCloser() || isAt("case function select"))
            giveUp();
        else if (isAt("( {"))
            readBlock(command);
        else if (isAt("if"))
            readIf(command);
        else if (isAt("for while until"))
            readLoop(command);
        else if (isAt("[["))
            readBashTest(command);
        readWords(command);
        if (position_ == first)
            giveUp();
        command.text = textFrom(first);
        return command;
    }

    void readWords(ShellCommand& command) {
        for (;;) {
            if (next().kind == Token::Kind::Word && command.kind == ShellCommand::Kind::Simple) {
                command.words.push_back(take());
            } else if (next().kind == Token::Kind::Redirection) {
                const std::string_view sign = take();
                if (next().kind != Token::Kind::Word)
                    giveUp();
                const std::string_view hereDocument = next().hereDocument;
                command.redirections.push_back({sign, take(), hereDocument});
            } else {
                return;
            }
        }
    }

    /// Between `[[` and `]]`, operators are words.
    void readBashTest(ShellCommand& command) {
        while (!isAtEnd() && !isAt("]]"))
            command.words.push_back(take());
        command.words.push_back(expect("]]"));
    }

    void readBlock(ShellCommand& command) {
        const bool isSubshell = take() == "(";
        command.kind = isSubshell ? ShellCommand::Kind::Subshell : ShellCommand::Kind::Group;
        command.bodies.push_back(readList());
        command.closer = expect(isSubshell ? ")" : "}");
    }

    void readIf(ShellCommand& command) {
        command.kind = ShellCommand::Kind::If;
        take();
        do {
            command.conditions.push_back(readCondition("then"));
            command.bodies.push_back(readList());
        } while (accept("elif"));
        if (accept("else"))
            command.bodies.push_back(readList());
        command.closer = expect("fi");
    }

    void readLoop(ShellCommand& command) {
        command.kind = ShellCommand::Kind::Loop;
        if (take() == "for") {
            while (next().kind == Token::Kind::Word)
                command.loopWords.push_back(take());
            if (!isAtLineEnd())
                expect(";");
            skipLineEnds();
            expect("do");
        } else {
            command.conditions.push_back(readCondition("do"));
        }
        command.bodies.push_back(readList());
        command.closer = expect("done");
    }

    std::vector<Token> tokens_;
    std::size_t position_ = 0;
    int depth_ = 0;
    bool hasFailed_ = false;
};

} // namespace

std::optional<CommandList> parseShell(std::string_view line) {
    constexpr std::size_t longestLine = 16384;
    if (line.size() > longestLine)
        return std::nullopt;
    std::optional<std::vector<Token>> tokens = tokensOf(line);
    if (!tokens || tokens->size() == 1 || std::ranges::any_of(*tokens, [](const Token& token) {
            return token.text == "\n" || beginsHereDocument(token.text);
        }))
        return std::nullopt;
    return ShellParser(std::move(*tokens)).parse();
}

std::optional<CommandList> parseScript(std::string_view script) {
    std::optional<std::vector<Token>> tokens = tokensOf(script);
    if (!tokens)
        return std::nullopt;
    return ShellParser(std::move(*tokens)).parse();
}

std::vector<std::string_view> substitutionsIn(std::string_view word) {
    return scriptsIn(word, false);
}

std::vector<std::string_view> substitutionsIn(const Redirection& redirection) {
    if (!beginsHereDocument(redirection.sign))
        return substitutionsIn(redirection.target);
    const bool isQuoted = valueOf(redirection.target) != redirection.target;
    return scriptsIn(isQuoted ? "" : redirection.hereDocument, true);
}

bool anyPipeline(const CommandList& list, const std::function<bool(const Pipeline&)>& holds) {
    const auto holdsInList = [&](const CommandList& inner) { return anyPipeline(inner, holds); };
    const auto holdsInCommand = [&](const ShellCommand& command) {
        return std::ranges::any_of(command.conditions, holdsInList) ||
               std::ranges::any_of(command.bodies, holdsInList);
    };
    return std::ranges::any_of(list, [&](const Pipeline& pipeline) {
        return holds(pipeline) || std::ranges::any_of(pipeline.commands, holdsInCommand);
    });
}

std::string valueOf(std::string_view word) {
    std::string value;
    char quote = '\0';
    for (std::size_t at = 0; at < word.size(); ++at) {
        const std::string_view following = word.substr(at + 1, 1);
        const bool isEscape = word[at] == '\\' && !following.empty() &&
                              (quote == '\0' || (quote == '"' && contains("$`\"\\", following)));
        if (word[at] == '\\' && following == "\n" && quote != '\'')
            ++at;
        else if (isEscape)
            value += word[++at];
        else if (quote != '\0' && word[at] == quote)
            quote = '\0';
        else if (quote == '\0' && (word[at] == '"' || word[at] == '\''))
            quote = word[at];
        else
            value += word[at];
    }
    return value;
}

std::string baseNameOf(std::string_view word) {
    std::string path = valueOf(word);
    path.erase(path.find_last_not_of('/') + 1);
    return path.substr(path.rfind('/') + 1);
}

bool isAssignment(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    return name.size() < word.size() && !name.empty() && std::ranges::all_of(name, [](char each) {
               return isAsciiLetter(each) || isDigit(each) || each == '_';
           });
}

} // namespace stillgreen::sh
