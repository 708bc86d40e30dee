#include "core/net/tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

#include "core/os/file.hpp"
#include "core/os/process.hpp"

namespace sprout::net {
namespace {

// libcurl gives the context the system's roots only once the handshake has begun.
int verify_with_system_roots(X509_STORE_CTX* check, void* context) {
  STACK_OF(X509)* roots = X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(static_cast<SSL_CTX*>(context)));
  for (int i = 0; i < sk_X509_num(roots); ++i)
    X509_STORE_add_cert(X509_STORE_CTX_get0_store(check), sk_X509_value(roots, i));
  sk_X509_pop_free(roots, X509_free);
  return X509_verify_cert(check) > 0 ? 1 : 0;
}

// libcurl's own options would replace the system's roots rather than add to them. Its store of those is parsed once and
// shared with transfers that do not trust these, so the connection gets a store of its own.
CURLcode add_roots(CURL* /*transfer*/, SSL_CTX* context, const char* pem) {
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(X509_STORE_new(), &X509_STORE_free);
  if (!store || SSL_CTX_set1_verify_cert_store(context, store.get()) != 1) return CURLE_OUT_OF_MEMORY;
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);  // as libcurl does: any of them may end a chain
  SSL_CTX_set_cert_verify_callback(context, &verify_with_system_roots, context);
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new_mem_buf(pem, -1), &BIO_free);
  CURLcode result = CURLE_SSL_CACERT_BADFILE;
  while (X509* root = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr)) {
    X509_STORE_add_cert(store.get(), root);
    X509_free(root);
    result = CURLE_OK;
  }
  ERR_clear_error();
  return result;
}

// The libcurl that an installer carries runs on every distribution, and knows only where Debian keeps the roots.
// Null if the system has none, which leaves a studio's own.
const char* system_roots() {
  for (const char* bundle : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch, Gentoo, NixOS
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, Red Hat
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",                                  // others
       }) {
    if (os::info_of_target(bundle)) return bundle;
  }
  return nullptr;
}

}  // namespace

void configure_tls(CURL* transfer, const std::string& ca) {
  curl_easy_setopt(transfer, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  if (os::platform() == "windows") {
    curl_easy_setopt(transfer, CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
  } else {
    static const char* const roots = system_roots();
    curl_easy_setopt(transfer, CURLOPT_CAINFO, roots);
  }
  // With a folder beside the bundle, which holds the same roots, libcurl would parse them all for each connection.
  curl_easy_setopt(transfer, CURLOPT_CAPATH, nullptr);
  if (ca.empty()) return;
  curl_easy_setopt(transfer, CURLOPT_SSL_CTX_FUNCTION, &add_roots);
  curl_easy_setopt(transfer, CURLOPT_SSL_CTX_DATA, ca.c_str());
}

}  // namespace sprout::net
