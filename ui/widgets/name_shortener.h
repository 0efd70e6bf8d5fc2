#pragma once

#include <QFontMetrics>
#include <QHash>
#include <QStringList>

#include <vector>

namespace stillgreen::ui {

/// Shortens the names of one list where they differ least, so that `prod/payments/export-eu` and
/// `prod/payments/export-us` become `…/export-eu` and `…/export-us`.
class NameShortener {
public:
    explicit NameShortener(const QStringList& names);

    /// `name`, no wider than `width`. It need not be among the names.
    QString fitted(const QString& name, const QFontMetrics& metrics, int width) const;

private:
    /// How many names have all of `words`, counted no further than `most`.
    std::size_t namesWithAll(const QStringList& words, std::size_t most) const;
    std::size_t namesWith(const QString& word) const;

    /// For each word, the ascending numbers of the names that have it.
    QHash<QString, std::vector<int>> namesByWord_;
};

} // namespace stillgreen::ui
