//! Where to connect and as whom: the job first, then the `PG*` variables, then the defaults.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use bulk_core::{Error, Result, config::FromText, time::Zone};
use bulk_plugin_sql::{Address, Tls, dialect::Purpose};
use tokio_postgres::{Config, config::SslMode};

use crate::{Postgresql, passfile, quote, string, tls::Security};

/// Where Debian and Red Hat put the server's socket.
const SOCKET_FOLDER: &str = "/var/run/postgresql";

/// How long a connection is silent before each end starts to test it.
const KEEPALIVE: Duration = Duration::from_secs(60);

/// All that it takes to open a connection and set it up.
pub(crate) struct Login {
    pub config: Config,
    pub security: Security,
    /// The host and the port, for a message.
    pub place: String,
    pub connect_timeout: Option<Duration>,
    pub socket_timeout: Option<Duration>,
    pub schema: String,
    /// The zone that `serverTimezone` names.
    pub zone: Option<Zone>,
    /// The session's settings, in the order in which they are made.
    settings: Vec<(&'static str, String)>,
}

impl Login {
    pub fn new(options: &Postgresql, purpose: Purpose) -> Result<Self> {
        let mut address = options.server.address(&["postgresql", "postgres"])?;
        let security = security(&mut address)?;
        let (mut config, place) = account(&mut address)?;
        let name = options.application_name.clone().or(address.take("application_name"));
        let name = name.or(address.take("ApplicationName")).or(variable("PGAPPNAME"));
        config.application_name(name.unwrap_or("bulk".into())).keepalives_idle(KEEPALIVE);
        config.keepalives_interval(KEEPALIVE / 4).ssl_mode(match security.mode {
            // A socket is private, and has no TLS.
            _ if place.starts_with('/') => SslMode::Disable,
            Tls::Disable => SslMode::Disable,
            Tls::Prefer => SslMode::Prefer,
            Tls::Require | Tls::VerifyAuthority | Tls::Verify => SslMode::Require,
        });
        if let Some(switches) = address.take("options").or(variable("PGOPTIONS")) {
            config.options(switches);
        }
        let schema = options.schema.clone().or(address.take("currentSchema"));
        let schema = schema.unwrap_or("public".into());
        let (zone, zone_name) = address.take_zone()?.unzip();
        address.warn_of_the_rest();

        let [connect_timeout, socket_timeout] = options.server.timeouts(purpose);
        Ok(Self {
            config,
            security,
            place,
            connect_timeout,
            socket_timeout,
            settings: settings(options, purpose, &schema, zone_name),
            schema,
            zone,
        })
    }

    /// The statements that set up a session.
    pub fn setup(&self) -> String {
        let set =
            |(name, value): &(_, String)| format!("set_config('{name}', {}, false)", string(value));
        let settings: Vec<_> = self.settings.iter().map(set).collect();
        // A commit that a crash can undo would part the table from the cursor. The last setting
        // lets the server stop a statement whose client is dead, and so let go of its locks.
        format!(
            "SELECT {};
             SELECT set_config('synchronous_commit', 'on', false)
             WHERE current_setting('synchronous_commit') = 'off';
             SELECT set_config('client_connection_check_interval', '1s', false)
             WHERE current_setting('client_connection_check_interval', true) = '0'
               AND version() LIKE '%-linux-%'",
            settings.join(", ")
        )
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The server, the user, the database and the password, and how a message names the server.
fn account(address: &mut Address) -> Result<(Config, String)> {
    let usual_host = if Path::new(SOCKET_FOLDER).is_dir() { SOCKET_FOLDER } else { "localhost" };
    let host = address.host.take().or(variable("PGHOST")).unwrap_or(usual_host.into());
    let port = match (address.port, variable("PGPORT")) {
        (None, Some(port)) => port.parse().map_err(|_| Error::config("PGPORT must be a number"))?,
        (port, _) => port.unwrap_or(5432),
    };
    let user = address.user.take().or(variable("PGUSER")).or(variable("USER"));
    let user = user.ok_or_else(|| Error::config("set `user` to the user to log in as"))?;
    let database = address.database.take().or(address.take("dbname")).or(variable("PGDATABASE"));
    let database = database.unwrap_or(user.clone());

    let password = address.password.take().map(|password| password.expose().to_owned());
    let password = password.filter(|it| !it.is_empty()).or(variable("PGPASSWORD")).or_else(|| {
        let file = variable("PGPASSFILE").map(PathBuf::from);
        let file = file.or(env::home_dir().map(|home| home.join(".pgpass")))?;
        let host = if host == SOCKET_FOLDER { "localhost" } else { &host };
        passfile::find(&file, [host, &port.to_string(), &database, &user])
    });
    let mut config = Config::new();
    config.host(&host).port(port).user(user).dbname(database);
    if let Some(password) = password {
        config.password(password);
    }
    Ok((config, format!("{host}, port {port}")))
}

fn security(address: &mut Address) -> Result<Security> {
    let usual = variable("PGSSLMODE").map(|mode| Tls::from_text(&mode)).transpose();
    let usual = usual.map_err(|why| Error::config(why).at("PGSSLMODE"))?;
    // Whoever names an authority means it to be used.
    let implied = address.root_cert.as_ref().map(|_| Tls::Verify);
    let root_cert = address.root_cert.take().or(variable("PGSSLROOTCERT").map(Into::into));
    let mut path = |name, otherwise| address.take(name).or(variable(otherwise)).map(PathBuf::from);
    let identity = path("sslcert", "PGSSLCERT").zip(path("sslkey", "PGSSLKEY"));
    Ok(Security {
        mode: address.tls.or(usual).or(implied).unwrap_or(Tls::Prefer),
        root_cert: root_cert.filter(|path| path != Path::new("system")),
        identity,
    })
}

fn settings(
    options: &Postgresql,
    purpose: Purpose,
    schema: &str,
    zone: Option<String>,
) -> Vec<(&'static str, String)> {
    let lock_wait = match purpose {
        Purpose::Input => None,
        Purpose::Output { lock_wait } => lock_wait.map(|wait| wait.as_millis().max(1).to_string()),
    };
    let statement_timeout = options.statement_timeout_millis.filter(|millis| *millis > 0);
    let settings = [
        ("role", options.role_name.clone()),
        ("search_path", Some(quote(schema))),
        ("TimeZone", Some(zone.map_or("UTC".into(), |zone| server_zone(&zone)))),
        // These make a value's text exact, and the same on every server.
        ("DateStyle", Some("ISO".into())),
        ("IntervalStyle", Some("postgres".into())),
        ("extra_float_digits", Some("3".into())),
        ("bytea_output", Some("hex".into())),
        // Otherwise a scan starts wherever another has got to.
        ("synchronize_seqscans", Some("off".into())),
        ("tcp_keepalives_idle", Some(KEEPALIVE.as_secs().to_string())),
        ("lock_timeout", lock_wait),
        ("statement_timeout", statement_timeout.map(|millis| millis.to_string())),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// The server reads `+09:00` as POSIX does, as west of Greenwich, but a number of hours as east.
fn server_zone(name: &str) -> String {
    match name.parse::<Zone>().ok().and_then(|zone| zone.fixed_offset()) {
        Some(seconds) => (f64::from(seconds) / 3600.0).to_string(),
        None => name.into(),
    }
}
