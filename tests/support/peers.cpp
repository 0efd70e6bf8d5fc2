#include "tests/support/peers.h"

#include "core/base/text.h"
#include "evals/harness/home.h"
#include "evals/harness/sockets.h"
#include "evals/harness/web_server.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

constexpr const char* mailServerScript = R"(
import asyncio, email, email.policy, json, pathlib, signal, ssl, sys
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

def scripted(command, address):
    path = pathlib.Path(f"{command} {address}")
    return path.read_text() if path.exists() else ""

class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        answer = scripted("RCPT", address)
        if answer == "hang":
            await asyncio.Event().wait()
        if answer.startswith("421"):
            server.loop.call_soon(server.transport.close)
        if not answer:
            envelope.rcpt_tos.append(address)
        return answer or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        for address in envelope.rcpt_tos:
            if answer := scripted("DATA", address):
                return answer
        for name, answer in ("nobody@", "550 no such user"), ("later@", "451 try later"):
            if envelope.rcpt_tos[0].startswith(name):
                return answer
        letter = email.message_from_bytes(envelope.content, policy=email.policy.strict)
        plain, html = letter.get_body("plain"), letter.get_body("html")
        bodies = {"body": plain.get_content(), "html": html.get_content() if html else None}
        print(json.dumps({**letter, "rcpt": envelope.rcpt_tos, **bodies}), flush=True)
        return "250 OK"

def check(server, session, envelope, mechanism, given):
    return AuthResult(success=tuple(given) == (b"monitor", b"open sesame"), handled=False)

tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("cert.pem", "key.pem")
Controller(Handler(), hostname="127.0.0.1", port=int(sys.argv[1]), server_hostname="localhost", tls_context=tls,
           require_starttls=True, auth_required=True, authenticator=check).start()
signal.pause()
)";

} // namespace

Peer::Peer() : port(harness::freePort()) {}

std::string Peer::url(std::string_view scheme) const {
    return fmt::format("{}://127.0.0.1:{}", scheme, port);
}

std::string Peer::get(std::string_view path) const {
    return harness::runProcess({{"curl", "-sS", url() + std::string(path)}}).out;
}

void Peer::start(std::vector<std::string> arguments) {
    arguments_ = std::move(arguments);
    restart();
}

void Peer::restart() {
    process.emplace(harness::Launch{.arguments = arguments_, .folder = folder.path()});
    if (!harness::eventually([&] { return harness::connectTo(port).number() >= 0; }))
        throw std::runtime_error(arguments_.front() + " did not start: " + process->err());
}

AlertmanagerPeer::AlertmanagerPeer() {
    folder.write("config.yml", "{route: {receiver: none}, receivers: [{name: none}]}");
    start({"prometheus-alertmanager", "--config.file=config.yml", "--storage.path=.",
           "--cluster.listen-address=", fmt::format("--web.listen-address=127.0.0.1:{}", port)});
}

std::string NtfyPeer::program() {
    return harness::sourcePath("build/conda/ntfy/bin/ntfy");
}

NtfyPeer::NtfyPeer() {
    start({program(), "serve", "--config", folder.write("server.yml", ""), "--listen-http",
           fmt::format("127.0.0.1:{}", port)});
}

MailPeer::MailPeer() {
    harness::makeCertificate(folder);
    start({"/usr/bin/python3", "-c", mailServerScript, std::to_string(port)});
}

void MailPeer::answer(std::string_view command, std::string_view address, const std::string& text) const {
    folder.write(fmt::format("{} {}", command, address), text);
}

std::string MailPeer::letters() const {
    const std::string lines = process->out();
    return fmt::format("[{}]", fmt::join(split(trimmed(lines), "\n"), ","));
}

} // namespace stillgreen
