#include "core/postgres/attempts.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/names.h"
#include "core/postgres/libpq.h"
#include "core/postgres/url.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include <arpa/inet.h>

namespace stillgreen::postgres {
namespace {

/// libpq's connection options, by keyword.
using Options = std::map<std::string, std::string>;

/// One entry of the parallel lists `host`, `hostaddr` and `port`. Any part may be empty.
struct Host {
    std::string name;
    std::string address;
    std::string port;
};

/// Copies the options that have a value, and frees `list`.
Options takeOptions(PQconninfoOption* list) {
    Options options;
    for (const PQconninfoOption* each = list; each != nullptr && each->keyword != nullptr; ++each)
        if (each->val != nullptr)
            options[each->keyword] = each->val;
    PQconninfoFree(list);
    return options;
}

std::string optionIn(const Options& options, const std::string& keyword) {
    const auto found = options.find(keyword);
    return found != options.end() ? found->second : "";
}

std::string connectionStringOf(const Options& options) {
    std::string text;
    for (const auto& [keyword, value] : options) {
        text += keyword + "='";
        for (const char character : value)
            text.append(character == '\'' || character == '\\' ? "\\" : "").append(1, character);
        text += "' ";
    }
    return text;
}

/// Refuses settings that libpq cannot read, since its own message would quote them, password and all.
Options writtenOptions(const std::string& settings) {
    const bool isAmbiguous = contains(settings, "://") && !isUnambiguous(settings);
    PQconninfoOption* list = isAmbiguous ? nullptr : PQconninfoParse(settings.c_str(), nullptr);
    if (list == nullptr)
        refuse("this is not a connection that libpq can read",
               "Write postgresql://USER@HOST:PORT/DATABASE, with %40 for an @ inside a part. Keep the "
               "password in ~/.pgpass.");
    return takeOptions(list);
}

/// The options after libpq has added those of the service file, the environment and its own defaults. It
/// shows them only for a connection, so one is begun with an invalid option, which stops it before it uses
/// the network.
Options effectiveOptions(Options written) {
    const std::string invalid = "invalid";
    written["gssencmode"] = invalid;
    // With a password, libpq does not read ~/.pgpass, and so does not warn twice about that file.
    written["password"] = "unused";
    const std::unique_ptr<PGconn, void (*)(PGconn*)> stopped(
        PQconnectStart(connectionStringOf(written).c_str()), PQfinish);
    Options effective = takeOptions(PQconninfo(stopped.get()));
    if (optionIn(effective, "gssencmode") != invalid)
        refuse(PQerrorMessage(stopped.get()), "Check the service's name, and the service file.");
    return effective;
}

std::string variableOr(const char* name, const std::string& fallback) {
    const std::string value = environmentValue(name);
    return value.empty() ? fallback : value;
}

/// Whether the definition of `service` has an `sslmode` line. The first file that defines a service counts.
bool serviceSetsSslMode(const std::string& service) {
    for (const std::string& path :
         {variableOr("PGSERVICEFILE", homeFolder() + "/.pg_service.conf"),
          variableOr("PGSYSCONFDIR", "/etc/postgresql-common") + "/pg_service.conf"}) {
        std::ifstream file(path);
        bool isInService = false;
        for (std::string text; std::getline(file, text);) {
            const std::string_view line = trimmed(text);
            if (isInService && line.starts_with('['))
                return false;
            if (isInService && line.starts_with("sslmode="))
                return true;
            isInService = isInService || line.starts_with('[' + service + ']');
        }
        if (isInService)
            return false;
    }
    return false;
}

bool hasChosenSslMode(const Options& written, const Options& effective) {
    if (optionIn(effective, "sslmode") != "prefer")
        return true;
    // `prefer` is also libpq's default, and libpq does not say where a value came from.
    if (written.contains("sslmode") || !environmentValue("PGSSLMODE").empty())
        return true;
    const std::string service =
        written.contains("service") ? written.at("service") : environmentValue("PGSERVICE");
    return !service.empty() && serviceSetsSslMode(service);
}

/// The user's own root certificates, else the system's. libpq knows `system` only from version 16.
std::string rootCertificatesFor(const Options& effective) {
    std::string chosen = optionIn(effective, "sslrootcert");
    if (!chosen.empty() && chosen != "system")
        return chosen;
    std::error_code error;
    std::string own = homeFolder() + "/.postgresql/root.crt";
    if (chosen.empty() && std::filesystem::exists(own, error))
        return own;
    // Where Debian, Fedora and openSUSE keep their bundles.
    constexpr auto bundles = nameList("/etc/ssl/certs/ca-certificates.crt",
                                      "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem");
    const auto* bundle = std::ranges::find_if(
        bundles, [&](std::string_view path) { return std::filesystem::exists(path, error); });
    return variableOr("SSL_CERT_FILE", bundle != bundles.end() ? std::string(*bundle) : own);
}

/// Whether `host` is a Unix socket or loopback. A name is not looked up, since the answer could be forged.
bool isOnThisMachine(const std::string& host) {
    if (host.empty() || host.starts_with('/') || host.starts_with('@') || asciiLower(host) == "localhost")
        return true;
    if (in6_addr address{}; ::inet_pton(AF_INET6, host.c_str(), &address) == 1)
        return IN6_IS_ADDR_LOOPBACK(&address) ||
               (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == IN_LOOPBACKNET);
    in_addr address{};
    return ::inet_pton(AF_INET, host.c_str(), &address) == 1 &&
           (ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || address.s_addr == INADDR_ANY);
}

/// Another machine's name with a loopback address is a tunnel to that machine, and so is remote too.
bool isRemote(const Host& host) {
    return !isOnThisMachine(host.name) || !isOnThisMachine(host.address);
}

std::vector<Host> hostsIn(const Options& effective) {
    const auto listOf = [&](const std::string& keyword) {
        const std::string text = optionIn(effective, keyword);
        const std::vector<std::string_view> items =
            text.empty() ? std::vector<std::string_view>() : split(text, ",");
        return std::vector<std::string>(items.begin(), items.end());
    };
    std::vector<std::string> names = listOf("host");
    std::vector<std::string> addresses = listOf("hostaddr");
    std::vector<std::string> ports = listOf("port");
    const std::size_t count = std::max({names.size(), addresses.size(), std::size_t{1}});
    if (ports.size() == 1)
        ports.resize(count, std::string(ports.front()));
    for (std::vector<std::string>* list : {&names, &addresses, &ports}) {
        if (!list->empty() && list->size() != count)
            refuse("the lists of hosts, addresses and ports differ in length",
                   "Give one hostaddr for each host, or none, and one port for each, or one for all.");
        list->resize(count);
    }
    std::vector<Host> hosts;
    for (std::size_t index = 0; index < count; ++index)
        hosts.push_back({names[index], addresses[index], ports[index]});
    return hosts;
}

Options withHosts(Options options, std::span<const Host> hosts) {
    options["host"] = options["hostaddr"] = options["port"] = "";
    for (const Host& host : hosts) {
        const std::string comma = &host == hosts.data() ? "" : ",";
        // A certificate is checked against `host`, so an address that has no name stands in for one.
        options["host"] += comma + (host.name.empty() ? host.address : host.name);
        options["hostaddr"] += comma + host.address;
        options["port"] += comma + host.port;
    }
    return options;
}

} // namespace

std::vector<Attempt> attemptsFor(const std::string& settings, Duration timeout, const HostChoice& choice) {
    Options written = writtenOptions(settings);
    const Options effective = effectiveOptions(written);
    std::vector<Host> hosts = hostsIn(effective);

    const auto preferred = std::ranges::find_if(hosts, [&](const Host& host) {
        return (host.name.empty() ? host.address : host.name) + ':' + host.port == choice.first;
    });
    if (preferred != hosts.begin() && preferred != hosts.end()) {
        std::ranges::rotate(hosts, preferred);
        written = withHosts(written, hosts);
    }
    if (choice.needsPrimary && hosts.size() > 1 && optionIn(effective, "target_session_attrs") == "any")
        written.try_emplace("target_session_attrs", "primary");

    const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(timeout).count();
    const std::int64_t secondsEach =
        hosts.size() > 1 ? std::max<std::int64_t>(seconds / std::ssize(hosts), 1) : seconds + 2;
    written.try_emplace("connect_timeout", std::to_string(secondsEach));
    written.try_emplace("fallback_application_name", "stillgreen");
    written["client_encoding"] = "UTF8";
    if (std::ranges::none_of(hosts, isRemote) || hasChosenSslMode(written, effective))
        return {{connectionStringOf(written)}};

    std::vector<Attempt> attempts;
    for (auto first = hosts.begin(); first != hosts.end();) {
        const bool verifies = isRemote(*first);
        const auto last =
            std::find_if(first, hosts.end(), [&](const Host& host) { return isRemote(host) != verifies; });
        Options options = withHosts(written, {first, last});
        if (verifies) {
            options["sslmode"] = "verify-full";
            options["sslrootcert"] = rootCertificatesFor(effective);
        }
        attempts.push_back({connectionStringOf(options), verifies});
        first = last;
    }
    return attempts;
}

} // namespace stillgreen::postgres
