#include "common/support/hash.hpp"

#include <openssl/evp.h>

#include <fstream>
#include <utility>

#include "common/support/errors.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

/// Of the pieces that `next` gives, up to an empty one.
template <class Next>
std::string sha256_of_pieces(const Next& next) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool sound = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
  for (std::string_view piece; sound && !(piece = next()).empty();)
    sound = EVP_DigestUpdate(context.get(), piece.data(), piece.size()) == 1;
  unsigned char digest[32];
  if (!sound || EVP_DigestFinal_ex(context.get(), digest, nullptr) != 1)
    throw MachineError("OpenSSL has no SHA-256");
  std::string text;
  for (const unsigned char byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace

std::string sha256(std::string_view bytes) {
  return sha256_of_pieces([&] { return std::exchange(bytes, {}); });
}

std::string sha256_of_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(Location(path), "cannot be opened");
  char block[1 << 16];
  return sha256_of_pieces([&] { return std::string_view(block, in.read(block, sizeof block).gcount()); });
}

}  // namespace minimove::driver
