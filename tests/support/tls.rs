use std::sync::Arc;

use rustls::ServerConfig;

/// A server's set-up for `host`, and the certificate that a client must trust.
pub fn self_signed(host: &str) -> (Arc<ServerConfig>, String) {
    let issued = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    let (chain, key) = (vec![issued.cert.der().clone()], issued.signing_key.into());
    let provider = rustls::crypto::aws_lc_rs::default_provider().into();
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth().with_single_cert(chain, key);
    (config.unwrap().into(), issued.cert.pem())
}
