#include "ui/text.h"

#include "app/present/page.h"
#include "core/base/text.h"

#include <QDesktopServices>
#include <QUrl>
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
