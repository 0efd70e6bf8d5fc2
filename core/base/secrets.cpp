#include "core/base/secrets.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>

#include <system_error>

#include <unistd.h>

namespace stillgreen {
namespace {

const std::uint8_t* octetsOf(std::string_view bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

std::uint8_t* roomIn(std::string& bytes) {
    return reinterpret_cast<std::uint8_t*>(bytes.data());
}

std::string toHex(std::string_view bytes) {
    std::string digits(2 * bytes.size(), '\0');
    base16_encode_update(digits.data(), bytes.size(), octetsOf(bytes));
    return digits;
}

} // namespace

std::string configurationFolder() {
    return userFolder("XDG_CONFIG_HOME", ".config") + "/stillgreen";
}

std::string configurationFile() {
    return configurationFolder() + "/config.yaml";
}

std::string randomHex(std::size_t bytes) {
    std::string random(bytes, '\0');
    if (::getentropy(random.data(), bytes) != 0)
        throw std::system_error(errno, std::generic_category(), "getentropy");
    return toHex(random);
}

std::string toBase64(std::string_view bytes) {
    std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
    base64_encode_raw(text.data(), bytes.size(), octetsOf(bytes));
    return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
    std::string bytes(text.size(), '\0');
    std::size_t length = bytes.size();
    base64_decode_ctx state{};
    base64_decode_init(&state);
    if (base64_decode_update(&state, &length, roomIn(bytes), text.size(), text.data()) == 0 ||
        base64_decode_final(&state) == 0)
        return std::nullopt;
    return bytes.substr(0, length);
}

std::string hmacOf(std::string_view text, std::string_view key) {
    std::string digest(SHA256_DIGEST_SIZE, '\0');
    hmac_sha256_ctx state{};
    hmac_sha256_set_key(&state, key.size(), octetsOf(key.empty() ? "" : key));
    hmac_sha256_update(&state, text.size(), octetsOf(text));
    hmac_sha256_digest(&state, digest.size(), roomIn(digest));
    return digest;
}

std::string signatureOf(std::string_view text, std::string_view key) {
    return toHex(hmacOf(text, key));
}

bool isSameSecret(std::string_view left, std::string_view right) {
    const std::string digest = sha256(left);
    return memeql_sec(digest.data(), sha256(right).data(), digest.size()) != 0;
}

Result<std::string> keptSecret(std::string_view name) {
    const std::string file = fmt::format("{}/{}", configurationFolder(), name);
    if (::access(file.c_str(), F_OK) != 0) {
        const std::string draft = file + '.' + randomHex(4);
        if (!makePrivateFolder(configurationFolder()))
            return fail(systemProblem("create", configurationFolder()));
        TRY(replaceFile(draft, randomHex(24) + '\n', Readers::OwnerOnly));
        // Unlike a rename, a link leaves alone a secret that another process has just made.
        std::ignore = ::link(draft.c_str(), file.c_str());
        ::unlink(draft.c_str());
    }
    const Input input = TRY(readInput(file));
    if (trimmed(input.text).empty())
        return fail({ProblemCode::Io,
                     "this key is empty",
                     {.file = file},
                     "Remove the file, and a new key is made."});
    return std::string(trimmed(input.text));
}

std::string sha256(std::string_view bytes) {
    std::string digest(SHA256_DIGEST_SIZE, '\0');
    sha256_ctx state{};
    sha256_init(&state);
    sha256_update(&state, bytes.size(), octetsOf(bytes));
    sha256_digest(&state, digest.size(), roomIn(digest));
    return toHex(digest);
}

} // namespace stillgreen
