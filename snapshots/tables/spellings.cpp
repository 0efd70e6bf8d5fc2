#include "snapshots/tables/spellings.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace stillgreen::tables {
namespace {

std::string folded(const std::string& name) {
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> text(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
    const std::string plain = text ? reinterpret_cast<const char*>(text.get()) : name;
    return plain.substr(0, plain.find_last_not_of('.') + 1);
}

} // namespace

void Spellings::add(const std::string& name) {
    auto& [spelling, variant] = *variants_.try_emplace(name).first;
    if (variant.usual == nullptr)
        variant.usual = &usualByFolded_.try_emplace(folded(name), &spelling).first->second;
    if (++variant.count > variants_.at(**variant.usual).count)
        *variant.usual = &spelling;
}

} // namespace stillgreen::tables
