#include "core/net/mail.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/transfer.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace stillgreen::mail {
namespace {

/// The value of the Subject header. Short ASCII text is left as it is, and any other becomes RFC 2047 encoded
/// words of at most 75 characters each.
std::string subjectHeader(std::string_view text) {
    constexpr std::size_t bytesInWord = 39;
    const bool isPrintableAscii =
        std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; });
    if (isPrintableAscii && text.size() < 900 && !contains(text, "=?"))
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

/// A MIME part with its headers, such as one of type `text/plain`.
std::string partOf(std::string_view type, std::string_view content) {
    constexpr std::size_t lineLength = 76;
    std::string part =
        fmt::format("Content-Type: {}; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\n", type);
    const std::string encoded = toBase64(fmt::to_string(fmt::join(split(content, "\n"), "\r\n")));
    for (std::size_t at = 0; at < encoded.size(); at += lineLength)
        part += encoded.substr(at, lineLength) + "\r\n";
    return part;
}

std::string contentOf(const Letter& letter, std::span<const Receipt> turnedDown) {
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
    text += "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n";
    const std::string plain = partOf("text/plain", letter.body(turnedDown));
    if (letter.html.empty())
        return text + plain;
    // Base64 has no hyphen, so the boundary cannot occur in a part.
    return text +
           fmt::format(
               "Content-Type: multipart/alternative; boundary={0}\r\n\r\n--{0}\r\n{1}--{0}\r\n{2}--{0}--\r\n",
               "stillgreen-part", plain, partOf("text/html", letter.html));
}

/// Records a negative SMTP reply in `receipt`. `isAboutRecipient` is false for a reply that any recipient
/// would get, such as one to a wrong password.
void noteRefusal(Receipt& receipt, std::string_view answer, bool isAboutRecipient) {
    constexpr int mustAuthenticate = 530;
    // RFC 5321 tells a client to treat 552 as temporary, since servers also use it for "too many recipients".
    constexpr int outOfRoom = 552;
    receipt.status = static_cast<int>(parseInteger(answer.substr(0, 3)).value_or(0));
    receipt.cause = answer;
    const bool isMailboxFull = receipt.status == outOfRoom || contains(answer.substr(0, 10), "5.2.2");
    const bool isPermanent = receipt.status >= 500 && receipt.status != mustAuthenticate && !isMailboxFull;
    receipt.isFinal = isAboutRecipient && isPermanent;
}

/// One SMTP transaction. libcurl does not report which recipients were rejected, so this class reads the
/// commands and replies from libcurl's debug callback.
class Transaction {
public:
    /// `turnedDown` holds the mail's other recipients that an earlier transaction could not reach.
    Transaction(const Letter& letter, std::vector<std::string> recipients, std::vector<Receipt> turnedDown)
        : letter_(letter), recipients_(std::move(recipients)), turnedDown_(std::move(turnedDown)) {}

    std::vector<Receipt> run(const Server& server, Deadline deadline, const std::stop_token& stop) {
        net::Transfer transfer(server.url, "smtp,smtps", server.authorities, deadline, stop);
        transfer.set(CURLOPT_USE_SSL,
                     static_cast<long>(server.requiresTls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
        if (!server.user.empty()) {
            transfer.set(CURLOPT_USERNAME, server.user.c_str());
            transfer.set(CURLOPT_PASSWORD, server.password.c_str());
        }
        transfer.set(CURLOPT_MAIL_FROM, letter_.from.c_str());
        transfer.setList(CURLOPT_MAIL_RCPT, recipients_);
        transfer.set(CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
        transfer.set(CURLOPT_UPLOAD, 1L);
        transfer.set(CURLOPT_READFUNCTION, giveContent);
        transfer.set(CURLOPT_READDATA, this);
        transfer.set(CURLOPT_DEBUGFUNCTION, follow);
        transfer.set(CURLOPT_DEBUGDATA, this);
        transfer.set(CURLOPT_VERBOSE, 1L);

        if (recipients_.size() > 1) {
            stop_ = stop;
            patience_ = deadline.left() / 4;
            transfer.set(CURLOPT_XFERINFOFUNCTION, stopIfStalled);
            transfer.set(CURLOPT_XFERINFODATA, this);
        }

        const CURLcode code = transfer.perform();
        Receipt common{.accepted = code == CURLE_OK, .status = code == CURLE_OK ? transfer.status() : 0};
        if (!common.accepted && refusal_.empty())
            common.cause = transfer.problemOf(code).message;
        else if (!common.accepted)
            noteRefusal(common, refusal_, named_ > 0);

        std::vector<Receipt> receipts;
        for (const std::string& recipient : recipients_) {
            const auto own = std::ranges::find(turnedDown_, recipient, &Receipt::recipient);
            receipts.push_back(own != turnedDown_.end() ? *own : common);
            receipts.back().recipient = recipient;
        }
        return receipts;
    }

    const std::vector<Receipt>& turnedDown() const { return turnedDown_; }

    /// Whether one bad recipient may have made this transaction fail for all of them. A server may hang up at
    /// a bad address, or check quotas only after it has the mail, and then give one reply for all.
    bool mayBeSpoiltByOne() const {
        const bool mayHaveArrived = content_.has_value() && refusal_.empty();
        return recipients_.size() > 1 && named_ > 0 && !mayHaveArrived;
    }

private:
    enum class Command { Other, Recipient, Quit };

    static std::size_t giveContent(char* into, std::size_t /*one*/, std::size_t most, void* self) {
        Transaction& transaction = *static_cast<Transaction*>(self);
        if (!transaction.content_)
            transaction.content_ = contentOf(transaction.letter_, transaction.turnedDown_);
        const std::size_t count = transaction.content_->copy(into, most, transaction.given_);
        transaction.given_ += count;
        return count;
    }

    static int follow(CURL* /*handle*/, curl_infotype type, char* text, std::size_t size, void* self) {
        if (type == CURLINFO_HEADER_OUT)
            static_cast<Transaction*>(self)->noteCommand({text, size});
        else if (type == CURLINFO_HEADER_IN)
            static_cast<Transaction*>(self)->noteAnswer(trimmed({text, size}));
        return 0;
    }

    /// Aborts the transfer if the server stalls while it verifies one address, so that there is time left to
    /// send to the others.
    static int stopIfStalled(void* self, curl_off_t /*toGet*/, curl_off_t /*got*/, curl_off_t /*toSend*/,
                             curl_off_t /*sent*/) {
        Transaction& transaction = *static_cast<Transaction*>(self);
        if (transaction.command_ != Command::Recipient || !transaction.answerBy_.passed())
            return transaction.stop_.stop_requested() ? 1 : 0;
        transaction.command_ = Command::Quit;
        transaction.turnedDown_.push_back({.recipient = transaction.recipients_.at(transaction.named_ - 1),
                                           .cause = "the server gave no answer for this address"});
        return 1;
    }

    void noteCommand(std::string_view line) {
        command_ = line.starts_with("QUIT") ? Command::Quit : Command::Other;
        if (line.starts_with("RCPT TO:")) {
            command_ = Command::Recipient;
            ++named_;
            answerBy_ = Deadline(patience_);
        }
        if (command_ != Command::Quit)
            refusal_.clear();
    }

    /// Records a line of the server's reply if it is negative. Each line of a reply begins with its code.
    void noteAnswer(std::string_view line) {
        if (command_ == Command::Quit || (!line.starts_with('4') && !line.starts_with('5')))
            return;
        if (command_ == Command::Other) {
            if (refusal_.empty())
                refusal_ = line;
            return;
        }
        const std::string& recipient = recipients_.at(named_ - 1);
        if (turnedDown_.empty() || turnedDown_.back().recipient != recipient)
            noteRefusal(turnedDown_.emplace_back(Receipt{recipient}), line, true);
    }

    const Letter& letter_;
    std::vector<std::string> recipients_;
    std::vector<Receipt> turnedDown_;
    Command command_ = Command::Other;
    std::size_t named_ = 0; ///< How many recipients the server has been asked to take.
    std::string refusal_;   ///< The negative reply to the last command, unless that was RCPT TO.
    std::optional<std::string> content_;
    std::size_t given_ = 0;
    std::stop_token stop_;
    Duration patience_{0}; ///< The time allowed for the reply to each RCPT TO, if there are several.
    Deadline answerBy_;
};

} // namespace

bool isAddress(std::string_view text) {
    // RFC 5321 allows a path 256 bytes, with its brackets.
    constexpr std::size_t longest = 254;
    const std::size_t at = text.find('@');
    const bool hasTwoParts = at != 0 && at < text.size() - 1 && at == text.rfind('@');
    const auto isPlain = [](char each) {
        return each > ' ' && each <= '~' && !contains("<>(),;:\\\"", {&each, 1});
    };
    return hasTwoParts && text.size() <= longest && std::ranges::all_of(text, isPlain);
}

std::vector<Receipt> send(const Server& server, const Letter& letter,
                          const std::vector<std::string>& recipients, Deadline deadline,
                          const std::stop_token& stop) {
    Transaction together(letter, recipients, {});
    std::vector<Receipt> receipts = together.run(server, deadline, stop);
    if (std::ranges::any_of(receipts, &Receipt::accepted) || !together.mayBeSpoiltByOne())
        return receipts;

    std::vector<Receipt> turnedDown = together.turnedDown();
    for (Receipt& receipt : receipts) {
        if (std::ranges::count(turnedDown, receipt.recipient, &Receipt::recipient) > 0)
            continue;
        receipt = Transaction(letter, {receipt.recipient}, turnedDown).run(server, deadline, stop).front();
        if (!receipt.accepted)
            turnedDown.push_back(receipt);
    }
    return receipts;
}

} // namespace stillgreen::mail
