//! Where to connect, as whom, and with what TLS.

use std::{path::Path, time::Duration};

use bulk_core::{Error, Result};
use bulk_plugin_sql::{Address, Tls, dialect::Purpose};
use mysql_async::{ClientIdentity, Opts, OptsBuilder, SslOpts};
use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::{Mysql, clock::WallZone, types::AsNumbers};

/// The largest packet that any server allows. Stating it spares the driver from asking.
const LARGEST_PACKET: usize = 1 << 30;

/// All that it takes to open a connection.
pub(crate) struct Login {
    pub options: Opts,
    /// Whether to go without TLS if the server cannot do it.
    pub may_be_plain: bool,
    /// The host and the port, or the socket.
    pub place: String,
    pub database: String,
    pub connect_timeout: Option<Duration>,
    pub socket_timeout: Option<Duration>,
    pub zone: WallZone,
    /// Whether the job allows `LOAD DATA LOCAL`.
    pub allows_infile: bool,
    pub numbers: AsNumbers,
    /// The job's own settings for each session, as they follow `SET`.
    pub variables: Option<String>,
}

impl Login {
    pub fn new(job: &Mysql, purpose: Purpose) -> Result<Self> {
        let mut address = job.server.address(&["mysql", "mariadb"])?;
        let missing = |option| Error::config(format_args!("set `{option}`, or name it in `url`"));
        let user = address.user.take().ok_or_else(|| missing("user"))?;
        let database = address.database.take().ok_or_else(|| missing("database"))?;
        let host = address.host.take().unwrap_or("localhost".into());
        let (port, is_socket) = (address.port.unwrap_or(3306), host.starts_with('/'));
        // Whoever names an authority means it to be used. A socket is private, and has no TLS.
        let usual = if address.root_cert.is_some() { Tls::Verify } else { Tls::Prefer };
        let tls = if is_socket { Tls::Disable } else { address.tls.unwrap_or(usual) };

        let options = OptsBuilder::default()
            .ip_or_hostname(&host)
            .tcp_port(port)
            .socket(is_socket.then_some(&host))
            .prefer_socket(false)
            .user(Some(user))
            .pass(address.password.as_ref().map(|password| password.expose()))
            .db_name(Some(&database))
            .ssl_opts(security(tls, &mut address)?)
            // PAM, LDAP and tokens need the password itself, which only a proven server may have.
            .enable_cleartext_plugin(is_socket || tls == Tls::Verify)
            .tcp_keepalive(Some(Duration::from_secs(60)))
            .max_allowed_packet(Some(LARGEST_PACKET))
            .wait_timeout(Some(0))
            .stmt_cache_size(0)
            .connect_attribute("program_name", "bulk");
        let zone = match address.take_zone()? {
            Some((zone, _)) => WallZone::Named(zone),
            None if job.use_legacy_datetime_code => WallZone::Unstated,
            None => WallZone::Server,
        };
        let mut is_off = |name| {
            let value = address.take(name).unwrap_or_default();
            ["false", "no"].iter().any(|off| value.eq_ignore_ascii_case(off))
        };
        let allows_infile = !is_off("allowLoadLocalInfile");
        let numbers = AsNumbers { flags: is_off("tinyInt1isBit"), years: is_off("yearIsDateType") };
        let variables = address.take("sessionVariables").filter(|it| !it.is_empty());
        // Each time zone is settled without it.
        address.take("useLegacyDatetimeCode");
        address.warn_of_the_rest();

        let [connect_timeout, socket_timeout] = job.server.timeouts(purpose);
        Ok(Self {
            options: options.into(),
            may_be_plain: tls == Tls::Prefer,
            place: if is_socket { host } else { format!("{host}, port {port}") },
            database,
            connect_timeout,
            socket_timeout,
            zone,
            allows_infile,
            numbers,
            variables,
        })
    }
}

fn security(tls: Tls, address: &mut Address) -> Result<Option<SslOpts>> {
    let identity = address.take("sslcert").zip(address.take("sslkey"));
    let identity = identity.map(|(chain, key)| {
        Ok::<_, Error>(ClientIdentity::new(
            read(chain.as_ref())?.into(),
            read(key.as_ref())?.into(),
        ))
    });
    let options = SslOpts::default().with_client_identity(identity.transpose()?);
    let trusted = match (tls, &address.root_cert) {
        (Tls::Disable, _) => return Ok(None),
        (Tls::Prefer | Tls::Require, _) => {
            return Ok(Some(options.with_danger_accept_invalid_certs(true)));
        }
        (_, Some(file)) => authorities(file)?,
        (_, None) => rustls_native_certs::load_native_certs().certs,
    };
    let options = options
        .with_disable_built_in_roots(true)
        .with_root_certs(trusted.iter().map(|certificate| certificate.to_vec().into()).collect())
        .with_danger_skip_domain_validation(tls == Tls::VerifyAuthority);
    Ok(Some(options))
}

fn authorities(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(&read(file)?).flatten().collect();
    if found.is_empty() {
        let file = file.display();
        return Err(Error::config(format_args!("`ssl_root_cert`: {file} has no PEM certificate")));
    }
    Ok(found)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let unreadable = |why| format!("cannot read {} for `ssl`: {why}", file.display());
    std::fs::read(file).map_err(|why| Error::config(unreadable(why)))
}
