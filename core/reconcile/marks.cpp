#include "core/reconcile/marks.h"

#include <algorithm>
#include <map>
#include <set>

namespace stillgreen {
namespace {

/// The system that began a pause, or empty for a person. Before ledger format 4 a pause had neither an id nor
/// a source. An import's pause is then recognised by having no end, and the same instant as the import's
/// declaration.
std::string sourceOfPause(const Mark& pause, std::span<const Declaration> declarations) {
    if (!pause.id.empty() || !pause.source.empty() || pause.from || pause.until < never)
        return pause.source;
    for (const Declaration& each : std::ranges::equal_range(declarations, pause.at, {}, &Declaration::at))
        if (each.chosen.empty() && each.managedBy.empty())
            return each.system.empty() ? "import" : each.system;
    return {};
}

} // namespace

std::vector<Span> mergedSpans(std::vector<Span> spans) {
    std::erase_if(spans, [](const Span& span) { return span.from >= span.to; });
    std::ranges::sort(spans, {}, &Span::from);
    std::vector<Span> merged;
    for (const Span& span : spans)
        if (!merged.empty() && span.from <= merged.back().to)
            merged.back().to = std::max(merged.back().to, span.to);
        else
            merged.push_back(span);
    return merged;
}

void removeUndone(std::vector<Mark>& marks, std::span<const Undo> undos) {
    if (undos.empty())
        return;
    std::set<std::string> undone;
    for (const Undo& undo : undos)
        undone.insert(undo.mark);
    std::erase_if(
        marks, [&](const Mark& mark) { return mark.kind != EventKind::Seen && undone.contains(idOf(mark)); });
}

std::vector<Pause> pausesFrom(std::span<const Mark> marks, std::span<const Declaration> declarations) {
    std::vector<Pause> pauses;
    std::multimap<std::string, std::size_t> unresumed;
    for (const Mark& mark : marks) {
        if (mark.kind == EventKind::Pause) {
            pauses.push_back({idOf(mark),
                              sourceOfPause(mark, declarations),
                              mark.at,
                              {mark.from.value_or(mark.at), mark.until}});
            unresumed.emplace(pauses.back().id, pauses.size() - 1);
        }
        if (mark.kind != EventKind::Resume)
            continue;
        if (mark.pauses.empty())
            for (const auto& [id, position] : std::exchange(unresumed, {}))
                pauses[position].resumedAt = mark.at;
        for (const std::string& id : mark.pauses)
            while (const auto named = unresumed.extract(id))
                pauses[named.mapped()].resumedAt = mark.at;
    }
    return pauses;
}

} // namespace stillgreen
