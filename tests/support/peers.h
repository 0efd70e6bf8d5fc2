#pragma once

#include "evals/harness/process.h"

#include <optional>

/// Real receivers, each on a loopback port of its own. A constructor returns once its program listens.
namespace stillgreen {

class Peer {
public:
    std::string url(std::string_view scheme = "http") const;
    /// The body of its answer to a GET.
    std::string get(std::string_view path) const;
    /// Kills it and starts it again on the same port, so that it has forgotten all.
    void restart();

protected:
    Peer();
    void start(std::vector<std::string> arguments);

    harness::Scratch folder;
    int port;
    std::optional<harness::Process> process;

private:
    std::vector<std::string> arguments_;
};

struct AlertmanagerPeer : Peer {
    AlertmanagerPeer();
};

struct NtfyPeer : Peer {
    NtfyPeer();

    /// Where `./dev` puts it, if it has micromamba.
    static std::string program();
};

/// aiosmtpd. It insists on STARTTLS, and on the user `monitor` with the password `open sesame`. It refuses
/// mail to `nobody@`, and puts off mail to `later@`.
struct MailPeer : Peer {
    MailPeer();

    std::string certificate() const { return folder.path("cert.pem"); }
    /// Has it answer `RCPT` or `DATA` so for that recipient, or take the mail again if `text` is empty. After
    /// a 421 it hangs up, and for `hang` it never answers `RCPT`.
    void answer(std::string_view command, std::string_view address, const std::string& text) const;
    /// A JSON list of what it has accepted, as Python's parser reads it: the headers, `rcpt`, `body` and
    /// `html`.
    std::string letters() const;
};

} // namespace stillgreen
