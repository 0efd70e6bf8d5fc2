#include "core/base/id_index.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen {

std::size_t IdIndex::slotOf(std::string_view id, std::uint64_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash & mask;
    while (slots_[slot].position != vacant &&
           (slots_[slot].tag != hash >> 32U || ids_[slots_[slot].position] != id))
        slot = (slot + 1) & mask;
    return slot;
}

void IdIndex::add(std::string_view id) {
    const std::uint64_t hash = std::hash<std::string_view>()(id);
    Slot& slot = slots_[slotOf(id, hash)];
    repeats_.push_back(slot.position != vacant);
    if (slot.position == vacant)
        slot = {static_cast<std::uint32_t>(ids_.size()), static_cast<std::uint32_t>(hash >> 32U)};
    else if (!duplicate_)
        duplicate_ = {id, slot.position, ids_.size()};
    ids_.push_back(id);
}

std::optional<std::size_t> IdIndex::find(std::string_view id) const {
    const std::uint32_t position = slots_[slotOf(id, std::hash<std::string_view>()(id))].position;
    return position != vacant ? std::optional<std::size_t>(position) : std::nullopt;
}

Problem duplicateIdProblem(const IdIndex::Duplicate& twice, std::string_view list, std::string_view key) {
    const std::string prefix = list.empty() ? std::string() : fmt::format("{}.", list);
    return {.code = ProblemCode::DuplicateId,
            .message = fmt::format("the {} {} comes twice, here and at {}{}", key, inQuotes(twice.id), prefix,
                                   twice.first),
            .where = {.path = fmt::format("{}{}.{}", prefix, twice.second, key)},
            .help = "Remove one of the two, or give it an id of its own."};
}

} // namespace stillgreen
