#include "core/net/mcp_framing.h"

#include "core/base/text.h"

namespace stillgreen::mcp {

void Framer::feed(std::string_view bytes, const Listener& listener) {
    while (!bytes.empty()) {
        const std::size_t end = bytes.find('\n');
        const std::string_view part = bytes.substr(0, end);
        if (!skipping_ && line_.size() + part.size() > maxBytes_) {
            skipping_ = true;
            line_ = std::string();
            listener(std::nullopt);
        }
        if (!skipping_)
            line_ += part;
        if (end == std::string_view::npos)
            return;
        bytes.remove_prefix(end + 1);
        skipping_ = false;
        if (const std::string line = std::exchange(line_, {}); !trimmed(line).empty())
            listener(line);
    }
}

} // namespace stillgreen::mcp
