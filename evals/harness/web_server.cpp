#include "evals/harness/web_server.h"

#include "core/base/files.h"
#include "evals/harness/process.h"
#include "evals/harness/sockets.h"

#include <fmt/format.h>
#include <microhttpd.h>

#include <fcntl.h>
#include <unistd.h>

namespace stillgreen::harness {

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
    const MHD_AccessHandlerCallback handle = [](void* self, MHD_Connection* connection, const char* path,
                                                const char* method, const char*, const char*, std::size_t*,
                                                void**) {
        const char* authorization = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization");
        Page page = static_cast<WebServer*>(self)->answer(
            path, fmt::format("{} {}{}{}", method, path, authorization != nullptr ? " " : "",
                              authorization != nullptr ? authorization : ""));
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
                               0, nullptr, nullptr, handle, this, MHD_OPTION_LISTEN_SOCKET,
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
    const std::scoped_lock lock(mutex_);
    pages_[path] = std::move(page);
}

std::vector<std::string> WebServer::takeRequests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
}

WebServer::Page WebServer::answer(const std::string& path, std::string request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(std::move(request));
    return pages_.contains(path) ? pages_[path] : Page{"not found", 404};
}

} // namespace stillgreen::harness
