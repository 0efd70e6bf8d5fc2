#include "core/net/mail.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/transfer.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace stillgreen::mail {
namespace {

/// As encoded words, each of at most 75 characters, unless it is plain and short.
std::string subjectHeader(std::string_view text) {
    constexpr std::size_t bytesInWord = 39;
    if (text.size() < 900 && !contains(text, "=?") &&
        std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; }))
        return std::string(text);
    std::vector<std::string> encoded;
    while (!text.empty()) {
        std::size_t length = std::min(text.size(), bytesInWord);
        while (length < text.size() && length > 1 && isContinuation(text[length]))
            --length;
        encoded.push_back("=?UTF-8?B?" + toBase64(text.substr(0, length)) + "?=");
        text.remove_prefix(length);
    }
    return fmt::to_string(fmt::join(encoded, "\r\n "));
}

std::string contentOf(const Letter& letter) {
    constexpr std::size_t lineLength = 76;
    std::string subject = letter.subject;
    std::ranges::replace_if(
        subject, [](char each) { return isAscii(each) && each < ' '; }, ' ');
    std::string text = fmt::format(
        "Date: {:%a, %d %b %Y %H:%M:%S} +0000\r\nFrom: {}\r\nTo: {}\r\nSubject: {}\r\nMessage-ID: <{}>\r\n",
        fmt::gmtime(std::chrono::system_clock::to_time_t(letter.date)), letter.from,
        fmt::join(letter.to, ",\r\n "), subjectHeader(subject), letter.id);
    if (!letter.repliesTo.empty())
        text += fmt::format("In-Reply-To: <{}>\r\nReferences: <{}>\r\n", letter.repliesTo.front(),
                            fmt::join(letter.repliesTo, ">\r\n <"));
    text += "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\nContent-Type: text/plain; "
            "charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\n";
    const std::string body = toBase64(fmt::to_string(fmt::join(split(letter.body, "\n"), "\r\n")));
    for (std::size_t at = 0; at < body.size(); at += lineLength)
        text += body.substr(at, lineLength) + "\r\n";
    return text;
}

std::size_t giveContent(char* into, std::size_t /*one*/, std::size_t most, void* source) {
    std::string_view& rest = *static_cast<std::string_view*>(source);
    const std::size_t count = rest.copy(into, most);
    rest.remove_prefix(count);
    return count;
}

/// libcurl says goodbye after a refusal, so its own last status may be that of the goodbye.
std::size_t noteReply(char* line, std::size_t /*one*/, std::size_t count, void* refusal) {
    if (count > 0 && (*line == '4' || *line == '5'))
        *static_cast<std::string*>(refusal) = trimmed({line, count});
    return count;
}

} // namespace

bool isAddress(std::string_view text) {
    const std::size_t at = text.find('@');
    return at != 0 && at < text.size() - 1 && !text.empty() && at == text.rfind('@') &&
           std::ranges::all_of(text, [](char each) {
               return each > ' ' && each <= '~' && !contains("<>(),;:\\\"", {&each, 1});
           });
}

Receipt send(const Server& server, const Letter& letter, Deadline deadline, std::stop_token stop) {
    const std::string content = contentOf(letter);
    std::string_view rest = content;
    std::string refusal;
    net::Transfer transfer(server.url, "smtp,smtps", server.authorities, deadline, std::move(stop));
    transfer.set(CURLOPT_USE_SSL, static_cast<long>(server.requiresTls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    if (!server.user.empty()) {
        transfer.set(CURLOPT_USERNAME, server.user.c_str());
        transfer.set(CURLOPT_PASSWORD, server.password.c_str());
    }
    transfer.set(CURLOPT_MAIL_FROM, letter.from.c_str());
    transfer.setList(CURLOPT_MAIL_RCPT, letter.to);
    transfer.set(CURLOPT_UPLOAD, 1L);
    transfer.set(CURLOPT_READFUNCTION, giveContent);
    transfer.set(CURLOPT_READDATA, &rest);
    transfer.set(CURLOPT_HEADERFUNCTION, noteReply);
    transfer.set(CURLOPT_HEADERDATA, &refusal);

    const CURLcode code = transfer.perform();
    if (code == CURLE_OK)
        return {true, transfer.status()};
    if (refusal.empty())
        return {false, 0, transfer.problemOf(code).message};
    return {false, static_cast<int>(parseInteger(refusal.substr(0, 3)).value_or(0)), refusal};
}

} // namespace stillgreen::mail
