#pragma once

#include "app/remote/wire.h"

namespace stillgreen::remote {

/// The server's half of remote_store.h. Answers the calls in `request` as of the state that it is pinned to,
/// adds their rows to `answer`, and returns the summary. Throws a Refusal if that state cannot be read any
/// more.
Json answerStoreCalls(Store& store, const json::Value& request, AnswerWriter& answer);

} // namespace stillgreen::remote
