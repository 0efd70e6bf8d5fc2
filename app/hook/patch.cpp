#include "app/hook/patch.h"

#include "core/base/checksum.h"
#include "core/base/text.h"

namespace stillgreen::hook {

std::uint64_t digestOfLines(std::string_view text) {
    std::uint64_t sum = 0;
    for (const std::string_view line : split(text, "\n"))
        if (!trimmed(line).empty())
            sum += checksumOf(trimmed(line));
    return sum;
}

std::vector<PatchedFile> filesOfPatch(std::string_view text) {
    using Change = PatchedFile::Change;
    std::vector<PatchedFile> files;
    for (const std::string_view line : split(text, "\n")) {
        const std::string_view header = trimmed(line);
        const auto path = [&] { return std::string(trimmed(header.substr(header.find(':') + 1))); };
        if (header.starts_with("*** Add File: "))
            files.push_back({Change::Add, path()});
        else if (header.starts_with("*** Update File: "))
            files.push_back({Change::Update, path()});
        else if (header.starts_with("*** Delete File: "))
            files.push_back({Change::Delete, path()});
        else if (files.empty())
            continue;
        else if (header.starts_with("*** Move to: "))
            files.back().movedTo = path();
        else if (line.starts_with('-'))
            (files.back().removedLines += line.substr(1)) += '\n';
        else if (line.starts_with('+'))
            (files.back().addedLines += line.substr(1)) += '\n';
    }
    return files;
}

} // namespace stillgreen::hook
