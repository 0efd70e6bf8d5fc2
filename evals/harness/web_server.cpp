#include "evals/harness/web_server.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "evals/harness/process.h"
#include "evals/harness/sockets.h"

#include <fmt/format.h>
#include <microhttpd.h>

#include <fcntl.h>
#include <unistd.h>

namespace stillgreen::harness {
namespace {

using Fields = std::map<std::string, std::string>;

Fields fieldsOf(MHD_Connection* connection, MHD_ValueKind kind) {
    Fields fields;
    MHD_get_connection_values(
        connection, kind,
        [](void* all, MHD_ValueKind of, const char* name, const char* value) {
            static_cast<Fields*>(all)->emplace(of == MHD_HEADER_KIND ? asciiLower(name) : name,
                                               value != nullptr ? value : "");
            return MHD_YES;
        },
        &fields);
    return fields;
}

} // namespace

void makeCertificate(const Scratch& folder) {
    const Finished made = runProcess(
        {.arguments = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                       "-nodes", "-days", "2", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                       "-keyout", "key.pem", "-out", "cert.pem"},
         .folder = folder.path()});
    if (made.status != 0)
        throw std::runtime_error(made.err);
}

WebServer::WebServer(const Scratch* certificate) {
    const MHD_AccessHandlerCallback respond = [](void* self, MHD_Connection* connection, const char* path,
                                                 const char* method, const char*, const char* bytes,
                                                 std::size_t* count, void** started) {
        // A connection has a thread of its own, and is called with the head, each piece of the body, and the
        // end.
        thread_local std::string body;
        if (std::exchange(*started, self) == nullptr || *count > 0) {
            body.append(std::string_view(bytes, std::exchange(*count, 0)));
            return MHD_YES;
        }
        Page page = static_cast<WebServer*>(self)->answer(
            {method, path, fieldsOf(connection, MHD_GET_ARGUMENT_KIND), fieldsOf(connection, MHD_HEADER_KIND),
             std::exchange(body, {})});
        std::this_thread::sleep_for(page.delay);
        MHD_Response* response =
            MHD_create_response_from_buffer(page.body.size(), page.body.data(), MHD_RESPMEM_MUST_COPY);
        for (const auto& [name, value] : page.headers)
            MHD_add_response_header(response, name.c_str(), value.c_str());
        const MHD_Result queued = MHD_queue_response(connection, page.status, response);
        MHD_destroy_response(response);
        return queued;
    };
    if (certificate != nullptr) {
        certificate_ = orRefuse(readBytes(certificate->path("cert.pem")));
        key_ = orRefuse(readBytes(certificate->path("key.pem")));
    }
    const Listener listener;
    port_ = listener.port();
    daemon_ = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                                   (certificate != nullptr ? MHD_USE_TLS : 0),
                               0, nullptr, nullptr, respond, this, MHD_OPTION_LISTEN_SOCKET,
                               ::fcntl(listener.descriptor(), F_DUPFD_CLOEXEC, 0),
                               certificate != nullptr ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END,
                               certificate_.c_str(), MHD_OPTION_HTTPS_MEM_KEY, key_.c_str(), MHD_OPTION_END);
    if (daemon_ == nullptr)
        throw std::runtime_error("the web server did not start");
}

WebServer::~WebServer() {
    MHD_stop_daemon(daemon_);
}

std::string WebServer::url(std::string_view path) const {
    return fmt::format("{}://127.0.0.1:{}{}", key_.empty() ? "http" : "https", port_, path);
}

void WebServer::put(const std::string& path, Page page) {
    handle(path, [page = std::move(page)](const Request&) { return page; });
}

void WebServer::handle(const std::string& path, Handler handler) {
    const std::scoped_lock lock(mutex_);
    handlers_[path] = std::move(handler);
}

std::vector<std::string> WebServer::takeRequests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
}

WebServer::Page WebServer::answer(const Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto authorization = request.headers.find("authorization");
    requests_.push_back(request.method + ' ' + request.path +
                        (authorization != request.headers.end() ? ' ' + authorization->second : ""));
    return handlers_.contains(request.path) ? handlers_[request.path](request) : Page{"not found", 404};
}

} // namespace stillgreen::harness
