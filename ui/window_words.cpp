#include "ui/window_words.h"

#include "core/base/transformed.h"
#include "ui/text.h"

#include <QRegularExpression>
#include <QStringList>

namespace stillgreen::ui {
namespace {

std::string withoutSentences(std::string_view text, const QRegularExpression& unwanted) {
    static const QRegularExpression sentenceEnd(R"((?<=[.?]) (?=[A-Z`]))");
    QStringList sentences = qt(text).split(sentenceEnd);
    sentences.removeIf([&](const QString& sentence) { return sentence.contains(unwanted); });
    return sentences.join(' ').toStdString();
}

} // namespace

std::string withoutCommandLine(std::string_view help) {
    // The two flags for TLS are kept, since the console itself takes them and has nothing in their place.
    static const QRegularExpression advice(R"((^|[` ])(stillgreen [a-z]|--(?!ca-file|insecure)[a-z]))");
    return withoutSentences(help, advice);
}

std::vector<std::string> linesOf(const Problem& problem) {
    std::vector lines{describe(problem), withoutCommandLine(problem.help)};
    std::erase(lines, "");
    return lines;
}

Page withoutCommandLine(Page page) {
    // A crontab's line has `stillgreen run` in its middle, and is kept.
    static const QRegularExpression command(R"((^|`)stillgreen [a-z]|`crontab -e`)");
    for (Page::Block& block : page.blocks) {
        auto* paragraph = std::get_if<Page::Paragraph>(&block);
        if (paragraph == nullptr)
            continue;
        for (Line& line : paragraph->lines)
            for (Piece& piece : line.pieces)
                piece.text = withoutSentences(piece.text, command);
        std::erase_if(paragraph->lines, [](const Line& line) {
            return std::ranges::all_of(line.pieces, [](const Piece& piece) { return piece.text.empty(); });
        });
    }
    std::erase_if(page.blocks, [](const Page::Block& block) {
        const auto* paragraph = std::get_if<Page::Paragraph>(&block);
        return paragraph != nullptr && paragraph->lines.empty();
    });
    if (!page.blocks.empty() && std::holds_alternative<Page::Heading>(page.blocks.back()))
        page.blocks.pop_back();
    return page;
}

std::vector<std::string> findingsOf(const std::vector<Caution>& cautions) {
    return transformed(cautions, &Caution::finding);
}

} // namespace stillgreen::ui
