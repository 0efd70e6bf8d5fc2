#pragma once

#include "core/base/problem.h"

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace stillgreen {

/// Finds items by id, and notices an id that comes twice. It refers to the items' ids, which must
/// outlive it. Two flat arrays, because a node for each of 100,000 ids shows in a profile.
class IdIndex {
public:
    struct Duplicate {
        std::string_view id;
        std::size_t first = 0;
        std::size_t second = 0;
    };

    IdIndex() = default;

    template <class Items, class Id>
    IdIndex(const Items& items, Id idOf) : slots_(std::bit_ceil(2 * items.size() + 1)) {
        ids_.reserve(items.size());
        for (const auto& item : items)
            add(std::invoke(idOf, item));
    }

    /// The position of the first item with `id`.
    std::optional<std::size_t> find(std::string_view id) const;

    const std::optional<Duplicate>& duplicate() const { return duplicate_; }
    /// Whether an item before the one at `position` has its id.
    bool isRepeat(std::size_t position) const { return repeats_[position]; }

private:
    static constexpr std::uint32_t vacant = ~std::uint32_t{0};

    /// With part of its id's hash, so that passing over it need not fetch the id.
    struct Slot {
        std::uint32_t position = vacant;
        std::uint32_t tag = 0;
    };

    void add(std::string_view id);
    std::size_t slotOf(std::string_view id, std::uint64_t hash) const;

    std::vector<std::string_view> ids_;
    std::vector<bool> repeats_;
    std::vector<Slot> slots_{Slot()};
    std::optional<Duplicate> duplicate_;
};

/// For items that lie at `<list>.N`, each with its id under `key`.
[[nodiscard]] Problem duplicateIdProblem(const IdIndex::Duplicate& twice, std::string_view list,
                                         std::string_view key);

} // namespace stillgreen
