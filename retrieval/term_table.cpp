#include "retrieval/term_table.h"

#include "core/base/checksum.h"

namespace stillgreen::retrieval {

std::size_t TermTable::slotOf(std::string_view wanted) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = checksumOf(wanted) & mask;
    while (slots_[slot] != vacant && term(slots_[slot]) != wanted)
        slot = (slot + 1) & mask;
    return slot;
}

std::uint32_t TermTable::add(std::string_view term) {
    std::uint32_t& slot = slots_.items[slotOf(term)];
    if (slot != vacant)
        return slot;
    const auto number = slot = static_cast<std::uint32_t>(size());
    terms_.add(term);

    if (2 * size() > slots_.size()) {
        slots_.items.assign(2 * slots_.size(), vacant);
        for (std::uint32_t each = 0; each <= number; ++each)
            slots_.items[slotOf(this->term(each))] = each;
    }
    return number;
}

std::optional<std::uint32_t> TermTable::find(std::string_view term) const {
    const std::uint32_t number = slots_[slotOf(term)];
    return number != vacant ? std::optional(number) : std::nullopt;
}

} // namespace stillgreen::retrieval
