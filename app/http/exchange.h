#pragma once

#include "app/runner/keyword_search.h"
#include "core/base/result.h"
#include "core/json/writer.h"

#include <map>

namespace stillgreen::web {

/// HTTP requests and replies as plain values, independent of libmicrohttpd.

struct Request {
    std::string method;
    std::vector<std::string> path; ///< The path's segments, decoded, without empty ones.
    std::multimap<std::string, std::string> query;
    std::map<std::string, std::string> headers; ///< Header names are in lower case.
    std::string peer; ///< The client's address. Behind a trusted proxy, the one that the proxy forwarded.
    int socket = -1;  ///< The connection's descriptor, which is open until the reply is sent.
    std::string body;
    bool bodyIsCut = false; ///< The middle of `body` was dropped.
    KeywordSearch search;   ///< If the body was cut, the keywords that the whole body had.
    std::size_t depth = 0;  ///< How many folders below the root the URL is, as a browser counts them.

    /// These return the value of a header or a query parameter, or empty if it is absent.
    std::string header(const std::string& name) const;
    std::string parameter(const std::string& name) const;
    /// The fields of a body that an HTML form posted.
    std::map<std::string, std::string> form() const;
};

struct Reply {
    unsigned status = 200;
    std::string body;
    std::map<std::string, std::string> headers{{"Content-Type", "text/plain; charset=utf-8"}};
    std::optional<Problem> problem; ///< What an error reply is about.

    [[nodiscard]] static Reply of(const Json& value, unsigned status = 200);
    /// A JSON error reply. Its status follows from the problem's code, unless `status` is given.
    [[nodiscard]] static Reply about(const Problem& problem, std::optional<unsigned> status = {});
    /// An HTML page, with the headers that keep other sites from framing it or learning its URL.
    [[nodiscard]] static Reply page(std::string html, unsigned status = 200);
    /// A 303 that leads a browser on to `location`.
    [[nodiscard]] static Reply redirect(std::string location);
};

/// How to handle a request, decided from its headers before any of its body is kept.
struct Admission {
    std::optional<Reply> refusal;
    std::size_t keptBytes = 0;
    bool cutsBody = false; ///< A body over `keptBytes` loses its middle, instead of being refused.
    bool isUrgent = false; ///< The request must not wait behind slow queries.
};

} // namespace stillgreen::web
