#pragma once

#include "core/ledger/store.h"

namespace stillgreen {

/// Turns the bodies that a Store returns back into events. Throws a Refusal for one that is damaged.
class StoredEventDecoder {
public:
    Event decode(Sequence sequence, std::string_view body);

    /// A visitor that adds each event to `events`, which all have to be of that type.
    template <class Wanted>
    Store::EventVisitor into(std::vector<Wanted>& events) {
        return [this, &events](Sequence sequence, std::string_view body) {
            Event event = decode(sequence, body);
            if constexpr (std::is_same_v<Wanted, Event>)
                events.push_back(std::move(event));
            else if (auto* wanted = std::get_if<Wanted>(&event))
                events.push_back(std::move(*wanted));
            else
                refuse(sequence, "it is not of the kind that it is filed under");
        };
    }

private:
    [[noreturn]] static void refuse(Sequence sequence, std::string_view cause);

    json::Document document_;
};

} // namespace stillgreen
