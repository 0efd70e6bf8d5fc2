#include "ui/widgets/name_shortener.h"

#include <QSet>

#include <algorithm>
#include <limits>
#include <utility>

namespace stillgreen::ui {
namespace {

constexpr QChar ellipsis(0x2026);

/// Splits a name into its words, at even positions, and the separators between them, at odd ones.
QStringList partsOfName(const QString& name) {
    QStringList parts{""};
    for (const QChar character : name) {
        if (QStringView(u"/-_.:@ ").contains(character))
            parts << character << "";
        else
            parts.back() += character;
    }
    return parts;
}

/// The words among `parts` that have not been left out.
QStringList wordsLeftIn(const QStringList& parts) {
    QStringList words;
    for (qsizetype index = 0; index < parts.size(); index += 2)
        if (parts[index] != ellipsis)
            words << parts[index];
    return words;
}

/// Joins the parts, with one ellipsis for words that were left out next to each other.
QString joinedName(const QStringList& parts) {
    QString name;
    for (qsizetype index = 0; index < parts.size(); index += 2) {
        if (index == 0)
            name = parts[0];
        else if (parts[index] != ellipsis || parts[index - 2] != ellipsis)
            name += parts[index - 1] + parts[index];
    }
    return name;
}

} // namespace

NameShortener::NameShortener(const QStringList& names) {
    int number = 0;
    for (const QString& name : QSet(names.begin(), names.end())) {
        for (const QString& word : wordsLeftIn(partsOfName(name)))
            if (std::vector<int>& numbers = namesByWord_[word]; numbers.empty() || numbers.back() != number)
                numbers.push_back(number);
        ++number;
    }
}

std::size_t NameShortener::namesWith(const QString& word) const {
    const auto found = namesByWord_.find(word);
    return found != namesByWord_.end() ? found->size() : 0;
}

std::size_t NameShortener::namesWithAll(const QStringList& words, std::size_t most) const {
    const QString rarest =
        std::ranges::min(words, {}, [this](const QString& word) { return namesWith(word); });
    if (namesWith(rarest) == 0)
        return 0;
    std::size_t count = 0;
    for (const int number : *namesByWord_.find(rarest)) {
        const auto isInName = [&](const QString& word) {
            return std::ranges::binary_search(*namesByWord_.find(word), number);
        };
        if (std::ranges::all_of(words, isInName) && ++count == most)
            break;
    }
    return count;
}

QString NameShortener::fitted(const QString& name, const QFontMetrics& metrics, int width) const {
    constexpr qsizetype shortestWord = 3;
    QStringList parts = partsOfName(name);
    const auto fits = [&] { return metrics.horizontalAdvance(joinedName(parts)) <= width; };
    std::vector<qsizetype> places;
    for (qsizetype index = 0; index < parts.size(); index += 2)
        places.push_back(index);
    // The commonest words go first, but short ones last, since an ellipsis is hardly narrower.
    std::ranges::stable_sort(places, std::greater(), [&](qsizetype index) {
        return std::pair(parts[index].size() > shortestWord, namesWith(parts[index]));
    });
    // A word goes only if the words that stay still tell this name from as many others.
    const std::size_t alike =
        std::max<std::size_t>(1, namesWithAll(wordsLeftIn(parts), std::numeric_limits<std::size_t>::max()));
    for (auto index = places.begin(); index != places.end() && !fits(); ++index) {
        const QString word = std::exchange(parts[*index], ellipsis);
        if (const QStringList left = wordsLeftIn(parts);
            left.isEmpty() || namesWithAll(left, alike + 1) > alike)
            parts[*index] = word;
    }
    if (wordsLeftIn(parts).size() == 1)
        return metrics.elidedText(joinedName(parts), Qt::ElideMiddle, width);

    // The words that are left all count, so the longest lose their ends.
    while (!fits()) {
        QString& longest = *std::ranges::max_element(parts, {}, &QString::size);
        if (longest.size() <= shortestWord + 1)
            break;
        longest = longest.left(std::min(longest.size() - 2, longest.size() * 7 / 8)) + ellipsis;
    }
    return metrics.elidedText(joinedName(parts), Qt::ElideMiddle, width);
}

} // namespace stillgreen::ui
