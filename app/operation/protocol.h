#pragma once

#include "app/operation/operation.h"

/// How a ServerClient and `stillgreen serve` exchange a Request and its Reply. It is private to the two.
///
/// A request is a JSON object that names the operation and holds its arguments and options. A reply is one
/// line of JSON with the exit status, the notes and any page, followed by the report's bytes in any other
/// format. So the server decides and words the answer, and the client prints it as it would its own.
namespace stillgreen::protocol {

inline constexpr std::string_view path = "/v1/requests";

[[nodiscard]] Result<std::string> encode(const Request& request);
/// `defaults` gives the server's clock, and how it reads files. The request still has to be authorised.
[[nodiscard]] Result<Request> decodeRequest(const std::string& body, std::span<const Operation> offered,
                                            Options defaults);

[[nodiscard]] Result<std::string> encode(const Reply& reply, Format format);
/// `known` has the operation of any request that undoes the reply's change.
[[nodiscard]] Result<Reply> decodeReply(const std::string& body, std::span<const Operation> known);

/// The problem in the body of a server's refusal. Empty if it holds none.
[[nodiscard]] std::optional<Problem> decodeProblem(const std::string& body);

} // namespace stillgreen::protocol
