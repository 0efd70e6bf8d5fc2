#include "core/base/secrets.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>
#include <random>
#include <vector>

#include <unistd.h>

namespace stillgreen {

std::string configurationFolder() {
    return userFolder("XDG_CONFIG_HOME", ".config") + "/stillgreen";
}

std::string configurationFile() {
    return configurationFolder() + "/config.yaml";
}

std::string randomHex(std::size_t bytes) {
    std::random_device device("/dev/urandom");
    std::string digits;
    while (digits.size() < 2 * bytes)
        digits += fmt::format("{:08x}", device());
    return digits.substr(0, 2 * bytes);
}

std::string toBase64(std::string_view bytes) {
    std::string text(4 * ((bytes.size() + 2) / 3), '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
    return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
    std::string bytes(text.size(), '\0');
    const int length =
        EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                        reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
    // It counts the padding as bytes.
    const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
    return length >= padding ? std::optional(bytes.substr(0, length - padding)) : std::nullopt;
}

std::string hmacOf(std::string_view text, std::string_view key) {
    std::array<unsigned char, 32> digest{};
    if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
             nullptr) == nullptr)
        throw std::bad_alloc();
    return {digest.begin(), digest.end()};
}

std::string signatureOf(std::string_view text, std::string_view key) {
    const std::string digest = hmacOf(text, key);
    return fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(digest.begin(), digest.end()), ""));
}

bool isSameSecret(std::string_view left, std::string_view right) {
    const std::string digest = sha256(left);
    return CRYPTO_memcmp(digest.data(), sha256(right).data(), digest.size()) == 0;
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
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace stillgreen
