//! An executor for bulk that runs tasks on a Spark cluster.
//!
//! ```text
//! bulk run  -- a socket -->  driver.py  -- Spark -->  each executor  -- a pipe -->  bulk worker
//! ```
//!
//! An `Application` is `spark-submit` running the driver. Each transaction opens a `Channel` to it,
//! sends its tasks as one Spark job, and gives the outcomes to core's [`Dispatch`] as they arrive.
//! Spark schedules the tasks, and runs again those whose worker is lost.

mod application;
mod channel;
mod log;
mod options;

use std::sync::{Arc, Mutex, OnceLock, Weak};

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    config::{Fields, OptionInfo, Options, PluginTask},
    exec::{Dispatch, Work},
    lock,
    plugin::{ExecutorPlugin, InputPlan, Lease},
};
use serde_json::json;

use self::{application::Application, channel::Message, options::SparkOptions};

/// Runs the tasks on a Spark cluster. The transaction, its journal and its commit stay in the
/// process that submits them.
#[bulk_plugin(executor, name = "spark")]
pub struct SparkExecutor {
    #[task(flatten)]
    spark: Spark,
}

/// An application that starts when it is first needed, and stops when nothing holds it.
type Shared = OnceLock<Result<Application>>;

struct Spark {
    options: SparkOptions,
    application: Mutex<Weak<Shared>>,
}

impl PluginTask for Spark {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[SparkOptions::options];

    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        Some(Self { options: SparkOptions::take(fields)?, application: Mutex::default() })
    }
}

impl Spark {
    fn share(&self) -> Arc<Shared> {
        let mut current = lock(&self.application);
        let shared = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&shared);
        shared
    }
}

impl ExecutorPlugin for SparkExecutor {
    fn spreads(&self) -> bool {
        true
    }

    fn hold(&self) -> Lease {
        Lease::new(self.spark.share())
    }

    fn begin(&self, _session: &Session, _plan: &InputPlan) -> Result<()> {
        self.spark.options.spark_submit().map(drop)
    }

    fn execute(&self, work: &Work<'_>) -> Result<()> {
        let (session, options, tasks) = (work.session(), &self.spark.options, work.pending());
        if tasks.is_empty() {
            return Ok(());
        }
        let (mut dispatch, shared) = (Dispatch::new(work)?, self.spark.share());
        let application = shared.get_or_init(|| Application::start(session, options));
        let application = application.as_ref().map_err(Error::clone)?;
        let order = json!({
            "name": session.id(),
            "briefing": dispatch.briefing()?,
            "environment": options.environment(),
            "tasks": tasks,
            "partitions": tasks.len().min(options.max_partitions),
        });
        let mut channel = application.submit(&order)?;
        let mut follow = || {
            while !dispatch.is_settled() {
                match channel.receive(session)? {
                    Some(Message::Outcome(line)) => dispatch.receive(&line)?,
                    other => return Err(application.failure(other)),
                }
            }
            Ok(())
        };
        let followed = follow();
        if session.check().is_err() {
            application.hurry();
        }
        // Ctrl-C reaches Spark too, whose end is then no failure of its own.
        followed.or_else(|error| session.check().and(Err(error))).and(dispatch.finish())
    }
}
