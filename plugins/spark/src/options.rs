//! The options, and what they make of the call to `spark-submit`.

use std::{collections::BTreeMap, env, path::PathBuf};

use bulk_core::{
    Error, PluginTask, Result,
    config::{Entries, Secret, Spanned},
};

/// How the names start of the settings that Spark reads before the driver runs, and so can take only
/// on its command line.
const LAUNCH_SETTINGS: [&str; 14] = [
    "spark.archives",
    "spark.driver.defaultJavaOptions",
    "spark.driver.extra",
    "spark.driver.memory",
    "spark.files",
    "spark.jars",
    "spark.kerberos.",
    "spark.master",
    "spark.pyspark.",
    "spark.submit.pyFiles",
    "spark.yarn.dist.",
    "spark.yarn.keytab",
    "spark.yarn.principal",
    "spark.yarn.queue",
];

const EXPOSED: &str = "this has a secret, and would be on the command line of `spark-submit`, \
                       which other users can read; move it to Spark's own configuration files";

/// The variables that say where a job connects to, and as whom. Without them a worker could read
/// another database than the one that was planned for.
const CONNECTION_VARIABLES: [&str; 18] = [
    "AWS_ACCESS_KEY",
    "AWS_ACCESS_KEY_ID",
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_S3",
    "AWS_REGION",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SECRET_KEY",
    "AWS_SESSION_TOKEN",
    "PGDATABASE",
    "PGHOST",
    "PGOPTIONS",
    "PGPASSWORD",
    "PGPORT",
    "PGSSLMODE",
    "PGUSER",
    "STORAGE_EMULATOR_HOST",
];

#[derive(PluginTask)]
#[task(check = Self::check)]
pub(crate) struct SparkOptions {
    /// The cluster, as `spark-submit --master` takes it: `yarn`, `k8s://https://HOST:PORT` or
    /// `spark://HOST:PORT`. By default, Spark's own configuration says.
    master: Option<Spanned<String>>,
    /// Spark settings, such as `spark.executor.instances`, over those of Spark's own configuration.
    #[task(default)]
    conf: Entries<Secret>,
    /// The `spark-submit` program. By default the one in `$SPARK_HOME/bin`, or else on the `PATH`.
    spark_submit: Option<Spanned<PathBuf>>,
    /// The build of bulk to ship, for workers on which this one does not run. It must be of the same
    /// version.
    pub worker_binary: Option<Spanned<PathBuf>>,
    /// Names of environment variables to pass to the workers, besides those that give the address
    /// and the account for PostgreSQL and S3.
    #[task(default)]
    pass_env: Vec<String>,
    /// The most Spark tasks. A job with more tasks than this gives several in a row to each.
    #[task(default = 2000, range = 1..=1_000_000)]
    pub max_partitions: usize,
}

impl SparkOptions {
    fn check(&self) -> Result<()> {
        for (name, value) in &self.conf {
            if !name.starts_with("spark.") {
                return Err(name.error("the name of a Spark setting starts with `spark.`"));
            } else if name.as_str() == "spark.submit.deployMode" && value.expose() != "client" {
                return Err(name.error(
                    "the driver runs beside bulk, which keeps the journal; leave this setting out",
                ));
            } else if is_at_launch(name) && has_secret(value.expose()) {
                return Err(name.error(EXPOSED));
            }
        }
        match &self.master {
            Some(master) if has_secret(master) => Err(master.error(EXPOSED)),
            _ => Ok(()),
        }
    }

    /// Where the program is.
    pub fn spark_submit(&self) -> Result<PathBuf> {
        if let Some(path) = &self.spark_submit {
            let found = path.is_file().then(|| std::path::absolute(&**path).ok()).flatten();
            return found.ok_or_else(|| path.error("there is no such file"));
        }
        let home = env::var_os("SPARK_HOME").map(|home| PathBuf::from(home).join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = home.into_iter().chain(env::split_paths(&path));
        folders.map(|it| it.join("spark-submit")).find(|it| it.is_file()).ok_or_else(|| {
            Error::config(
                "cannot find `spark-submit`; put it on the PATH, or set SPARK_HOME or \
                 `exec.spark_submit`",
            )
        })
    }

    /// The options of `spark-submit`, which any user of this machine can read.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments =
            ["--deploy-mode", "client", "--name", "bulk"].map(String::from).to_vec();
        arguments.extend(self.master.iter().flat_map(|it| ["--master".into(), it.to_string()]));
        for (name, value) in self.settings(true) {
            arguments.extend(["--conf".into(), format!("{name}={value}")]);
        }
        arguments
    }

    /// The settings that are needed at launch, or else the others, which the driver is sent.
    pub fn settings(&self, at_launch: bool) -> BTreeMap<&str, &str> {
        let all = self.conf.iter().map(|(name, value)| (name.as_str(), value.expose()));
        all.filter(|(name, _)| is_at_launch(name) == at_launch).collect()
    }

    /// The variables that a worker gets over those of its own machine.
    pub fn environment(&self) -> BTreeMap<&str, String> {
        let names = CONNECTION_VARIABLES.into_iter().chain(self.pass_env.iter().map(|it| &**it));
        let passed = names.filter_map(|name| Some((name, env::var(name).ok()?)));
        // No value depends on a machine's zone, and the plan has met any refusal that does.
        [("TZ", "UTC".into())].into_iter().chain(passed).collect()
    }
}

fn is_at_launch(setting: &str) -> bool {
    LAUNCH_SETTINGS.iter().any(|start| setting.starts_with(start))
}

/// Whether `value` has a URL with a password, or a property such as `-Dx.keyStorePassword=...`.
fn has_secret(value: &str) -> bool {
    let value = value.to_lowercase();
    let mut logins =
        value.split("://").skip(1).filter_map(|url| url.split('/').next()?.rsplit_once('@'));
    logins.any(|(login, _)| login.contains(':'))
        || ["password=", "secret=", "secret.key=", "secretkey=", "token="]
            .iter()
            .any(|it| value.contains(it))
}
