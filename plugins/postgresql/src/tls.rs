//! What is checked of a server's certificate.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use bulk_core::{Error, Result};
use bulk_plugin_sql::Tls;
use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres_rustls::MakeRustlsConnect;

/// The TLS that a job asks for.
pub(crate) struct Security {
    pub mode: Tls,
    /// The file of trusted authorities, if they are not the system's.
    pub root_cert: Option<PathBuf>,
    /// The files of the client's own certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Security {
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly")]
        let provider = Arc::new(ring::default_provider());
        let verifies = matches!(self.mode, Tls::VerifyAuthority | Tls::Verify);
        let trusted = match &self.root_cert {
            _ if !verifies => None,
            Some(file) => Some(certificates(file)?),
            None => Some(rustls_native_certs::load_native_certs().certs),
        };
        let algorithms = provider.signature_verification_algorithms;
        let verifier = Verifier { trusted, checks_name: self.mode == Tls::Verify, algorithms };
        let builder = ClientConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions().map_err(Error::bug)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let config = match &self.identity {
            None => builder.with_no_client_auth(),
            Some((chain, file)) => {
                // The parser's own message may quote a line of the key.
                let no_key = |_| unusable(file, "it is not a readable PEM key without a password");
                let key = PrivateKeyDer::from_pem_file(file).map_err(no_key)?;
                let config = builder.with_client_auth_cert(certificates(chain)?, key);
                config.map_err(|why| unusable(file, why))?
            }
        };
        Ok(MakeRustlsConnect::new(config))
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(none) if none.is_empty() => Err(unusable(file, "it holds no PEM certificate")),
        read => read.map_err(|why| unusable(file, why)),
    }
}

fn unusable(file: &Path, why: impl Display) -> Error {
    Error::config(format_args!("cannot use {} for `ssl`: {why}", file.display()))
}

#[derive(Debug)]
struct Verifier {
    /// The trusted certificates, or `None` if the connection is only to be encrypted. Then even a
    /// certificate that is too old in form to be parsed will do.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A server's self-signed certificate is trusted by being listed itself.
        if !trusted.contains(certificate) {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trusted.iter().cloned());
            let algorithms = self.algorithms.all;
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, chain, now, algorithms)?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.trusted {
            Some(_) => verify_tls12_signature(message, certificate, signed, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.trusted {
            Some(_) => verify_tls13_signature(message, certificate, signed, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
