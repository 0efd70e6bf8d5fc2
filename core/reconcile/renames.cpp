#include "core/reconcile/renames.h"

#include <algorithm>

namespace stillgreen {

Renames::Renames(std::vector<Rename> renames) {
    std::ranges::sort(renames, {}, [](const Rename& each) { return std::tie(each.at, each.from, each.to); });
    for (const Rename& rename : renames) {
        std::vector<std::string> ids;
        for (const std::string& id : {currentId(rename.from), currentId(rename.to)}) {
            const auto known = ids_.extract(id);
            for (const std::string& each : known ? known.mapped() : std::vector{id})
                if (std::ranges::count(ids, each) == 0)
                    ids.push_back(each);
        }
        for (const std::string& id : ids)
            current_[id] = rename.to;
        ids_[rename.to] = std::move(ids);
    }
}

const std::string& Renames::currentId(const std::string& id) const {
    const auto found = current_.find(id);
    return found != current_.end() ? found->second : id;
}

std::vector<std::string> Renames::formerIds(const std::string& id) const {
    const auto found = ids_.find(id);
    std::vector<std::string> ids = found != ids_.end() ? found->second : std::vector<std::string>();
    // A lane that is back at its first id keeps that first, since its ping URL comes from it.
    if (!ids.empty() && ids.front() != id)
        std::erase(ids, id);
    return ids;
}

std::vector<std::string> Renames::allIds(const std::string& id) const {
    const std::string& current = currentId(id);
    std::vector<std::string> ids = formerIds(current);
    std::erase(ids, current);
    ids.insert(ids.begin(), current);
    return ids;
}

} // namespace stillgreen
