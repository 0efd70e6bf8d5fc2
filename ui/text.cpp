#include "ui/text.h"

#include "app/present/page.h"
#include "core/base/text.h"

#include <QDesktopServices>
#include <QUrl>
#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>

namespace stillgreen::ui {

QString shown(std::string_view text) {
    constexpr std::size_t longest = 600;
    return qt(printable(shortened(text, longest)));
}

std::string shortNameOf(const std::string& source) {
    return qt(source).section('/', -1, -1, QString::SectionSkipEmpty).toStdString();
}

std::string prefixed(std::string_view prefix, std::string_view text) {
    return text.empty() ? "" : std::string(prefix).append(text);
}

std::string joinFacts(std::vector<std::string> facts) {
    std::erase(facts, "");
    return fmt::to_string(fmt::join(facts, " · "));
}

std::string sortKeyOf(std::string_view name) {
    constexpr std::size_t paddedDigits = 12;
    std::string key;
    while (!name.empty()) {
        const bool isNumber = isDigit(name.front());
        const std::size_t length = std::ranges::find(name, !isNumber, isDigit) - name.begin();
        if (isNumber && length < paddedDigits)
            key.append(paddedDigits - length, '0');
        key += asciiLower(name.substr(0, length));
        name.remove_prefix(length);
    }
    return key;
}

QString axisLabelOf(double value) {
    constexpr int significantDigits = 4;
    constexpr std::array units{"", " k", " M", " G", " T", " P", " E"};
    std::size_t unit = 0;
    if (std::abs(value) >= 1e6)
        for (; std::abs(value) >= 1000 && unit + 1 < units.size(); ++unit)
            value /= 1000;
    const int wholeDigits = value == 0 ? 1 : 1 + static_cast<int>(std::floor(std::log10(std::abs(value))));
    QString number = QString::number(value, 'f', std::clamp(significantDigits - wholeDigits, 0, 12));
    while (number.contains('.') && (number.endsWith('0') || number.endsWith('.')))
        number.chop(1);
    return number + units.at(unit);
}

QString toolTipOf(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

bool isWebUrl(const QString& url) {
    const QUrl parsed(url);
    return !parsed.host().isEmpty() && (parsed.scheme() == "http" || parsed.scheme() == "https");
}

bool openInBrowser(const QString& url) {
    return isWebUrl(url) && QDesktopServices::openUrl(QUrl(url));
}

} // namespace stillgreen::ui
