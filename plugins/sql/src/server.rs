//! The options that say how to reach a database server.

use std::{collections::BTreeSet, path::PathBuf, sync::Mutex, time::Duration};

use bulk_core::{
    Error, PluginTask, Result,
    config::{Entries, FromText, Ignored, Secret, Spanned},
    lock,
    time::Zone,
};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::dialect::Purpose;

/// How long an input waits for an answer, unless the job says.
const INPUT_PATIENCE: Duration = Duration::from_secs(1800);

/// How to reach a server. A dialect flattens this into its own options.
#[derive(Clone, Debug, PluginTask)]
#[task(check = Self::check)]
pub struct ServerOptions {
    /// The server and the database, as `SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE`. Any
    /// part may be left out, and the separate options override it.
    pub url: Option<Spanned<Secret>>,
    /// The server's name or address.
    pub host: Option<String>,
    /// The server's port.
    pub port: Option<u16>,
    /// The user to log in as.
    pub user: Option<String>,
    /// The user's password.
    pub password: Option<Secret>,
    /// The database.
    pub database: Option<String>,
    /// `true` requires TLS and verifies the certificate, `require` encrypts without checking, and
    /// `false` turns TLS off. Left out, TLS is used whenever the server offers it.
    pub ssl: Option<Tls>,
    /// A PEM file of the authorities that the server's certificate is verified against.
    pub ssl_root_cert: Option<PathBuf>,
    /// JDBC properties. Those that have no effect are named in a warning.
    #[task(default)]
    pub options: Entries<Secret>,
    /// How long to wait for a connection. 0 is no limit.
    #[task(default = "300s", operational)]
    pub connect_timeout: Duration,
    /// How long to wait for the server's answer. 0 is no limit. Left out, it is 30 minutes for an
    /// input, and there is no limit for an output.
    #[task(operational)]
    pub socket_timeout: Option<Duration>,
    /// Has no effect.
    #[task(default)]
    pub driver_path: Ignored,
}

/// Whether a connection is encrypted, and what is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tls {
    /// It is not.
    Disable,
    /// It is if the server offers that, with no check.
    Prefer,
    /// It is, with no check.
    Require,
    /// It is, and the certificate comes from a trusted authority.
    VerifyAuthority,
    /// It is, and the certificate comes from a trusted authority and names the host.
    Verify,
}

impl FromText for Tls {
    const EXPECTED: &'static str = "`true`, `require` or `false`";

    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().replace('_', "-").as_str() {
            "false" | "no" | "off" | "disable" | "disabled" => Ok(Self::Disable),
            "allow" | "prefer" | "preferred" => Ok(Self::Prefer),
            "require" | "required" | "enable" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyAuthority),
            "true" | "yes" | "on" | "verify" | "verify-full" | "verify-identity" => {
                Ok(Self::Verify)
            }
            _ => Err(format!("expected {}", Self::EXPECTED)),
        }
    }
}

/// What the options and the URL say together. What is `None` is left to the dialect's defaults.
#[derive(Clone, Debug, Default)]
pub struct Address {
    /// A name, an address with no brackets, or the path of a socket.
    pub host: Option<String>,
    /// The port.
    pub port: Option<u16>,
    /// The user.
    pub user: Option<String>,
    /// The password.
    pub password: Option<Secret>,
    /// The database.
    pub database: Option<String>,
    /// What `ssl`, `sslmode` or `useSSL` asks for.
    pub tls: Option<Tls>,
    /// What `ssl_root_cert` or `sslrootcert` names.
    pub root_cert: Option<PathBuf>,
    /// The properties that nothing has taken yet.
    properties: Vec<(String, Secret)>,
    /// The names of those that follow the password in the URL. After a raw `&`, they are part of it.
    after_password: Vec<Secret>,
}

impl ServerOptions {
    /// A malformed URL is refused at once, since nothing can tell which part of it is the password.
    fn check(&self) -> Result<()> {
        let Some(url) = &self.url else { return Ok(()) };
        Address::parse(url.expose(), &[]).map(drop).map_err(|why| url.error(why))
    }

    /// How long to wait for a connection, and then for each answer, unless there is no limit.
    pub fn timeouts(&self, purpose: Purpose) -> [Option<Duration>; 2] {
        let usual = (purpose == Purpose::Input).then_some(INPUT_PATIENCE);
        let limits = [Some(self.connect_timeout), self.socket_timeout.or(usual)];
        limits.map(|limit| limit.filter(|limit| !limit.is_zero()))
    }

    /// Joins the options and the URL, whose scheme must be one of `schemes`.
    pub fn address(&self, schemes: &[&str]) -> Result<Address> {
        let mut address = match &self.url {
            Some(url) => Address::parse(url.expose(), schemes).map_err(|why| url.error(why))?,
            None => Address::default(),
        };
        let url_tls = address.take_tls()?;
        let options = self.options.iter().map(|(name, value)| (name.to_string(), value.clone()));
        address.properties.extend(options);
        let (tls, root_cert) = (address.take_tls()?, address.take("sslrootcert"));
        let port = address.take("port").map(|port| port.parse());
        let port = port.transpose().map_err(|_| Error::config("`port` must be a number"))?;
        let password = address.take("password").map(Secret::new);
        Ok(Address {
            host: self.host.clone().or(address.take("host")).or(address.host.take()),
            port: self.port.or(port).or(address.port),
            user: self.user.clone().or(address.take("user")).or(address.user.take()),
            password: self.password.clone().or(password).or(address.password),
            database: self.database.clone().or(address.database),
            tls: tls.or(self.ssl).or(url_tls),
            root_cert: self.ssl_root_cert.clone().or(root_cert.map(Into::into)),
            properties: address.properties,
            after_password: address.after_password,
        })
    }
}

impl Address {
    /// With no `schemes`, any will do. The reasons never quote the URL, which may hold a password.
    fn parse(url: &str, schemes: &[&str]) -> Result<Self, String> {
        let form = format!(
            "expected {}://USER:PASSWORD@HOST:PORT/DATABASE, with any `/`, `?`, `#` or `%` in the \
             password percent-encoded",
            schemes.first().unwrap_or(&"SCHEME")
        );
        let url = Url::parse(url.strip_prefix("jdbc:").unwrap_or(url)).map_err(|_| &form)?;
        // A raw `/` or `?` in a password would pass the rest of it off as a name.
        let is_cut = url.port().is_some() && url.path().is_empty() && url.username().is_empty();
        let has_stray_at = url.path().contains('@')
            || url.query_pairs().any(|(name, _)| name.contains('@'))
            || is_cut && url.query().is_some_and(|query| query.contains('@'))
            || url.fragment().is_some();
        if !(schemes.is_empty() || schemes.contains(&url.scheme())) || has_stray_at {
            return Err(form);
        }
        // So would a wrong mark before `password=`.
        let has_password = |part: &str| part.to_ascii_lowercase().contains("password=");
        let mut others =
            url.query_pairs().filter(|(name, _)| !name.eq_ignore_ascii_case("password"));
        if has_password(url.host_str().unwrap_or_default())
            || has_password(url.path())
            || others.any(|(_, value)| has_password(&value))
        {
            return Err("expected `?` before the first property, and `&` before each other".into());
        }
        let decode = |part: &str| match percent_decode_str(part).decode_utf8() {
            Ok(text) => Ok(Some(text.into_owned()).filter(|text| !text.is_empty())),
            Err(_) => Err(&form),
        };
        let pairs = url.query_pairs().map(|(name, value)| (name.into(), Secret::new(value)));
        let names = url.query_pairs().map(|(name, _)| name);
        let after_password = names.skip_while(|name| !has_password(&format!("{name}="))).skip(1);
        Ok(Self {
            after_password: after_password.map(Secret::new).collect(),
            host: match url.host() {
                Some(Host::Ipv6(address)) => Some(address.to_string()),
                _ => decode(url.host_str().unwrap_or_default())?,
            },
            port: url.port(),
            user: decode(url.username())?,
            password: decode(url.password().unwrap_or_default())?.map(Secret::new),
            database: decode(url.path().trim_start_matches('/'))?,
            properties: pairs.collect(),
            ..Self::default()
        })
    }

    /// Takes the property called `name`, in any letter case, from `options` or else the URL.
    pub fn take(&mut self, name: &str) -> Option<String> {
        let named = self.properties.extract_if(.., |(key, _)| key.eq_ignore_ascii_case(name));
        named.last().map(|(_, value)| value.expose().to_owned())
    }

    /// Takes the zone that `serverTimezone` names, with that name.
    pub fn take_zone(&mut self) -> Result<Option<(Zone, String)>> {
        let Some(name) = self.take("serverTimezone") else { return Ok(None) };
        let zone =
            name.parse().map_err(|why| Error::config(why).at("the property `serverTimezone`"));
        Ok(Some((zone?, name)))
    }

    fn take_tls(&mut self) -> Result<Option<Tls>> {
        let mut setting = |name: &str| {
            let tls = self.take(name).map(|text| Tls::from_text(&text)).transpose();
            tls.map_err(|why| Error::config(why).at(format_args!("the property `{name}`")))
        };
        let mode = setting("sslmode")?.or(setting("ssl-mode")?).or(setting("ssl")?);
        let verifies = setting("verifyServerCertificate")? == Some(Tls::Verify);
        let required = setting("requireSSL")?.filter(|&tls| tls == Tls::Verify);
        let by_switches = setting("useSSL")?.or(required);
        let trusts_all =
            self.take("sslfactory").is_some_and(|it| it.ends_with("NonValidatingFactory"));
        let unchecked = |tls| if tls == Tls::Verify { Tls::Require } else { tls };
        let mode = mode.map(|tls| if trusts_all { unchecked(tls) } else { tls });
        Ok(mode.or(by_switches.map(|tls| if verifies { tls } else { unchecked(tls) })))
    }

    /// Warns of the properties that were not taken. Each is named once, whoever connects.
    pub fn warn_of_the_rest(&self) {
        static NAMED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        for (name, _) in self.properties.iter().filter(|it| lock(&NAMED).insert(it.0.clone())) {
            if self.after_password.iter().any(|it| it.expose() == name) {
                tracing::warn!(
                    "a property after the password in the URL has no effect; if it is part of the \
                     password, write its `&` as `%26`"
                );
            } else {
                tracing::warn!("the connection property {name:?} has no effect");
            }
        }
    }
}
