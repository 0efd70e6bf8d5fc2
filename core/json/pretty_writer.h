#pragma once

#include "core/base/files.h"
#include "core/json/writer.h"

namespace stillgreen::json {

/// Writes what `pretty` would, a part at a time, for a value that is too large to hold as a tree. Its
/// functions pass on the sink's Refusal.
class PrettyWriter {
public:
    explicit PrettyWriter(Sink sink) : sink_(std::move(sink)) {}

    /// The next value is this member of the open object.
    PrettyWriter& key(std::string_view name);
    void value(const Json& value);
    /// Each of an object's members, into the open object.
    void members(const Json& object);

    /// Each opens one, and has `fill` write its contents.
    void object(const std::function<void()>& fill) { nest('{', fill, '}'); }
    void array(const std::function<void()>& fill) { nest('[', fill, ']'); }

    template <class Range, class Encode>
    void arrayOf(const Range& items, Encode encode) {
        array([&] {
            for (const auto& item : items)
                value(encode(item));
        });
    }

private:
    void nest(char opening, const std::function<void()>& fill, char closing);
    void beginPart();
    void endValue();
    void newLine() { pending_.append(1, '\n').append(2 * depth_, ' '); }

    Sink sink_;
    std::string pending_;
    std::size_t depth_ = 0;
    bool isFirst_ = true; ///< The open object or array is still empty.
    bool hasKey_ = false;
};

} // namespace stillgreen::json
