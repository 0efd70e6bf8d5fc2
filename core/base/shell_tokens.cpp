#include "core/base/shell_tokens.h"

#include "core/base/names.h"
#include "core/base/shell_syntax.h"
#include "core/base/shell_words.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::sh {
namespace {

/// The operator that `text` begins with, or a token of the kind End if it begins with a word.
Token operatorAt(std::string_view text) {
    const std::size_t digits =
        text.starts_with('&') ? 0 : std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string_view rest = text.substr(digits);
    if (rest.starts_with("<(") || rest.starts_with(">("))
        return {};
    for (const std::string_view sign :
         nameList("&>>", "&>", "<<<", "<<-", "<<", ">>", ">&", "<&", "<>", ">|", "<", ">"))
        if (rest.starts_with(sign) && (digits == 0 || !sign.starts_with('&')))
            return {Token::Kind::Redirection, text.substr(0, digits + sign.size())};
    for (const std::string_view sign : nameList("&&", "||", "|&", ";", "&", "|", "(", ")", "\n"))
        if (text.starts_with(sign))
            return {Token::Kind::Control, text.substr(0, sign.size())};
    return {};
}

/// Each function that skips or reads something returns false if the text ends before that is closed.
class ShellLexer {
public:
    explicit ShellLexer(std::string_view text) : text_(text) {}

    /// Reads to the end of the text or, in a substitution, past the `)` that closes it.
    bool readTokens(std::vector<Token>& tokens, bool isSubstitution) {
        std::vector<std::size_t> delimiters;
        for (int parentheses = 0; skipBlanks();) {
            const std::size_t start = at_;
            Token token = operatorAt(rest());
            at_ += token.text.size();
            if (token.kind == Token::Kind::End) {
                if (!skipWord())
                    return false;
                token = {Token::Kind::Word, text_.substr(start, at_ - start)};
                if (!tokens.empty() && beginsHereDocument(tokens.back().text))
                    delimiters.push_back(tokens.size());
            } else if (token.text == "(") {
                ++parentheses;
            } else if (token.text == ")" && --parentheses < 0 && isSubstitution) {
                return true;
            } else if (token.text == "\n") {
                for (const std::size_t index : delimiters)
                    tokens[index].hereDocument =
                        readHereDocument(valueOf(tokens[index].text), tokens[index - 1].text.ends_with('-'));
                delimiters.clear();
            }
            tokens.push_back(token);
        }
        return !isSubstitution;
    }

    bool skipWord() {
        while (!rest().empty()) {
            if (accept("<(") || accept(">(")) {
                if (!skipSubstitution())
                    return false;
            } else if (contains(" \t\n", rest().substr(0, 1)) ||
                       contains(shellOperators, rest().substr(0, 1))) {
                break;
            } else if (!skipPart(false)) {
                return false;
            }
        }
        return true;
    }

    void skipHereDocument() {
        while (!rest().empty() && skipPart(true)) {
        }
    }

    const std::vector<std::string_view>& scripts() const { return scripts_; }

private:
    static constexpr int deepestNesting = 64;

    std::string_view rest() const { return text_.substr(at_); }
    void advance(std::size_t count) { at_ += std::min(count, rest().size()); }

    bool accept(std::string_view sign) {
        if (!rest().starts_with(sign))
            return false;
        at_ += sign.size();
        return true;
    }

    /// Skips spaces, continued lines and a comment. Returns whether any text is left.
    bool skipBlanks() {
        while (accept(" ") || accept("\t") || accept("\\\n")) {
        }
        if (rest().starts_with('#'))
            advance(rest().find('\n'));
        return !rest().empty();
    }

    /// Skips one character, one quoted part or one expansion.
    bool skipPart(bool isInQuotes) {
        if (accept("$(("))
            return skipTo(")", true) && skipTo(")", true);
        if (accept("$("))
            return skipSubstitution();
        if (accept("${"))
            return skipTo("}", isInQuotes);
        if (accept("`"))
            return skipBackquotes();
        if (!isInQuotes && accept("\""))
            return skipTo("\"", true);
        if (!isInQuotes && accept("$'"))
            return skipLiteral("'", true);
        if (!isInQuotes && accept("'"))
            return skipLiteral("'", false);
        advance(rest().starts_with('\\') ? 2 : 1);
        return true;
    }

    bool skipTo(std::string_view closer, bool isInQuotes) {
        if (++depth_ > deepestNesting)
            return false;
        while (!accept(closer)) {
            bool isClosed = !rest().empty();
            if (closer == ")" && accept("("))
                isClosed = skipTo(")", isInQuotes);
            else if (closer == "}" && accept("\""))
                isClosed = skipTo("\"", true);
            else if (isClosed)
                isClosed = skipPart(isInQuotes);
            if (!isClosed)
                return false;
        }
        --depth_;
        return true;
    }

    bool skipLiteral(std::string_view closer, bool hasEscapes) {
        while (!accept(closer)) {
            if (rest().empty())
                return false;
            advance(hasEscapes && rest().starts_with('\\') ? 2 : 1);
        }
        return true;
    }

    bool skipBackquotes() {
        const std::size_t start = at_;
        if (!skipLiteral("`", true))
            return false;
        scripts_.push_back(text_.substr(start, at_ - start - 1));
        return true;
    }

    bool skipSubstitution() {
        const std::size_t start = at_;
        const std::size_t outerScripts = scripts_.size();
        if (std::vector<Token> tokens; ++depth_ > deepestNesting || !readTokens(tokens, true))
            return false;
        --depth_;
        scripts_.resize(outerScripts);
        scripts_.push_back(text_.substr(start, at_ - start - 1));
        return true;
    }

    /// As in bash, the end of the text also ends a here-document.
    std::string_view readHereDocument(std::string_view delimiter, bool stripsTabs) {
        const std::size_t start = at_;
        while (!rest().empty()) {
            const std::size_t lineStart = at_;
            std::string_view line = rest().substr(0, rest().find('\n'));
            advance(line.size() + 1);
            while (stripsTabs && line.starts_with('\t'))
                line.remove_prefix(1);
            if (line == delimiter)
                return text_.substr(start, lineStart - start);
        }
        return text_.substr(start);
    }

    std::string_view text_;
    std::size_t at_ = 0;
    int depth_ = 0;
    std::vector<std::string_view> scripts_;
};

} // namespace

std::optional<std::vector<Token>> tokensOf(std::string_view text) {
    std::vector<Token> tokens;
    if (!ShellLexer(text).readTokens(tokens, false))
        return std::nullopt;
    tokens.emplace_back();
    return tokens;
}

std::vector<std::string_view> scriptsIn(std::string_view text, bool isHereDocument) {
    ShellLexer lexer(text);
    if (isHereDocument)
        lexer.skipHereDocument();
    else
        lexer.skipWord();
    return lexer.scripts();
}

} // namespace stillgreen::sh
