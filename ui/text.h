#pragma once

#include <QString>

#include <string>
#include <string_view>
#include <vector>

/// Qt guesses whether a string is markup. Users' text goes through these, so that it stays text.
namespace stillgreen::ui {

[[nodiscard]] inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Prepares text for a label or a cell: one line, of bounded length, with control codes spelled out.
[[nodiscard]] QString shown(std::string_view text);

/// A source's name without the folders that lead to it.
[[nodiscard]] std::string shortNameOf(const std::string& source);

/// Returns `prefix` followed by `text`, or an empty string if `text` is empty.
[[nodiscard]] std::string prefixed(std::string_view prefix, std::string_view text);

/// Joins the facts that are not empty with " · ".
[[nodiscard]] std::string joinFacts(std::vector<std::string> facts);

/// A key that sorts names as people expect: without regard to case, and with `job-9` before `job-10`.
[[nodiscard]] std::string sortKeyOf(std::string_view name);

/// A number for a plot's axis, with no exponent: `43.79 M`, `1200`, `0.00025`.
[[nodiscard]] QString axisLabelOf(double value);

/// Escapes `text` for a tool tip, which Qt would otherwise read as HTML.
[[nodiscard]] QString toolTipOf(const QString& text);

/// Opens `url` in the browser, but only if it is http or https.
bool openInBrowser(const QString& url);
[[nodiscard]] bool isWebUrl(const QString& url);

} // namespace stillgreen::ui
