#include "app/lanes/operations.h"
#include "app/lanes/ping_key.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Result<int> runKeyRotate(const Call& call) {
    const Instant until = call.now() + *TRY(call.duration("--keep"));
    TRY(PingKey::rotate(until, call.now()));
    return call.answer({[&] {
                            return Page().paragraph(
                                {fmt::format("The new ping key is in {}. A running server takes it at once.",
                                             PingKey::path()),
                                 until > call.now()
                                     ? fmt::format("The old key, and each lane's old URL, work until {}.",
                                                   formatInstant(until))
                                     : "The old key, and each lane's old URL, no longer work.",
                                 "`stillgreen lane list --urls` shows the new URLs."});
                        },
                        [&]() -> Json {
                            return {{"file", PingKey::path()}, {"oldKeyWorksUntil", toJson(until)}};
                        }});
}

} // namespace

Operations keyOperations() {
    return {{.name = "key rotate",
             .summary = "Replace the ping key, and keep the old one working for a time.",
             .details =
                 "Run it as the user that the server runs as. No earlier key outlasts --keep, so `--keep 0s` "
                 "ends them all.",
             .example = "stillgreen key rotate --keep 7d",
             .parameters = {{"--keep", "DURATION", "How long jobs may go on using the old key.",
                             Parameter::Count::Required}},
             .run = runKeyRotate,
             .usesClock = true}};
}

} // namespace stillgreen
