#pragma once

#include "app/operation/new_entry_arguments.h"
#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations notifyOperations();

/// Sends each channel what is due to it, unless it is asked only to test one, or to show the log.
struct Notify {
    bool isImmediate = false; ///< Waits and back-offs are passed over.
    std::string testedChannel;
    bool showsLog = false;
    std::size_t logLimit = 50;

    static Operation operation();
};

struct AddChannel {
    NewEntry entry;

    static Operation operation();
};

struct SetChannel {
    EntryChange change;

    static Operation operation();
};

struct RemoveChannel {
    std::string name;

    static Operation operation();
};

} // namespace stillgreen
