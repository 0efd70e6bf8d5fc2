#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stillgreen::retrieval {

/// Numbers distinct byte strings from 0, and keeps them in one buffer.
class TermTable {
public:
    /// The number of `term`, which is `size()` if it is new.
    std::uint32_t add(std::string_view term);
    std::optional<std::uint32_t> find(std::string_view term) const;

    std::string_view term(std::uint32_t number) const {
        return {text_.data() + ends_[number], ends_[number + 1] - ends_[number]};
    }

    std::size_t size() const { return ends_.size() - 1; }
    std::size_t bytes() const;

private:
    static constexpr std::uint32_t vacant = ~std::uint32_t{0};

    std::size_t slotOf(std::string_view wanted) const;

    std::string text_;
    std::vector<std::uint32_t> ends_{0};
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16, vacant);
};

} // namespace stillgreen::retrieval
