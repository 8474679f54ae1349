//! TLS to PostgreSQL. `sslmode` and `sslrootcert` mean what they do to `psql`.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

pub struct Tls {
    pub mode: SslMode,
    pub connector: MakeRustlsConnect,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Check {
    Nothing,
    Signer,
    SignerAndName,
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    /// Those of `sslrootcert`.
    named: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Tls {
    pub fn new(sslmode: Option<&str>, sslrootcert: Option<&str>) -> Result<Self> {
        let file = sslrootcert.filter(|&file| file != "system");
        let wants_system = file != sslrootcert;
        let sslmode = sslmode.unwrap_or(if wants_system { "verify-full" } else { "prefer" });
        let if_named = if file.is_some() { Check::Signer } else { Check::Nothing };
        let (mode, check) = match sslmode.to_ascii_lowercase().as_str() {
            "disable" => (SslMode::Disable, Check::Nothing),
            "verify-full" => (SslMode::Require, Check::SignerAndName),
            // Anyone can get a certificate that the system trusts, for a name of their own.
            _ if wants_system => bail!("sslrootcert=system takes sslmode=verify-full"),
            "allow" | "prefer" => (SslMode::Prefer, if_named),
            "require" => (SslMode::Require, if_named),
            "verify-ca" if file.is_some() => (SslMode::Require, Check::Signer),
            "verify-ca" => bail!("sslmode=verify-ca takes sslrootcert=FILE; or use verify-full"),
            _ => bail!("sslmode must be disable, prefer, require, verify-ca or verify-full"),
        };
        let file = file.filter(|_| check > Check::Nothing);
        let named = file.map(certificates).transpose()?.unwrap_or_default();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match (file, check) {
            (None, Check::SignerAndName) => rustls_native_certs::load_native_certs().certs,
            _ => named.clone(),
        });
        let provider = crypto::aws_lc_rs::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let config = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier {
                check,
                named,
                roots,
                algorithms,
            }))
            .with_no_client_auth();
        Ok(Self { mode, connector: MakeRustlsConnect::new(config) })
    }
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    let bytes =
        std::fs::read(file).with_context(|| format!("could not read sslrootcert {file}"))?;
    let pem = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let found: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem).map(Result::ok).collect();
    found
        .filter(|found| !found.is_empty())
        .with_context(|| format!("sslrootcert {file} is not a file of certificates in PEM"))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // One that signed itself, as OpenSSL makes them, is an authority and has no chain to check.
        if self.check >= Check::Signer && !self.named.contains(own) {
            let (own, all) = (ParsedCertificate::try_from(own)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(&own, &self.roots, intermediates, now, all)?;
        }
        if self.check == Check::SignerAndName {
            verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
