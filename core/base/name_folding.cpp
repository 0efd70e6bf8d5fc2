#include "core/base/name_folding.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace stillgreen {

std::string foldedName(std::string_view name) {
    if (std::ranges::all_of(name, isAscii)) {
        std::string folded = asciiLower(name);
        std::erase_if(folded, [](char each) { return !isAsciiLetter(each) && !isDigit(each); });
        return folded;
    }
    const std::string valid = repairUtf8(name);
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(valid.c_str())), &std::free);
    std::string folded;
    for (std::string_view rest = normal ? reinterpret_cast<const char*>(normal.get()) : ""; !rest.empty();) {
        const char32_t character = takeCharacter(rest);
        // The categories of letters, marks and numbers are adjacent.
        const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
        if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO)
            appendCharacter(folded, character);
    }
    return folded;
}

} // namespace stillgreen
