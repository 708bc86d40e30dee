#pragma once

#include <curl/curl.h>

#include <string>

namespace sprout::net {

// Has the transfer verify the certificate and the host name, against the system's roots and the PEM certificates in
// `ca`, which must outlive it.
void configure_tls(CURL* transfer, const std::string& ca);

}  // namespace sprout::net
