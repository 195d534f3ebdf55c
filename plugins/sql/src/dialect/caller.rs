//! Blocking calls on an asynchronous driver.

use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use bulk_core::{Error, ErrorKind, Result, Session};
use futures_util::future::{Either, select};
use tokio::{
    runtime::{Builder, Runtime},
    sync::Notify,
    time::timeout,
};

use super::Interrupt;
use crate::database::PULSE;

/// How long a farewell or a request to cancel may take.
const COURTESY: Duration = Duration::from_millis(700);

/// The runtime of one connection. It has no thread: whoever calls drives the socket.
pub struct Caller {
    /// Gone only while the caller is dropped.
    runtime: Option<Runtime>,
    patience: Duration,
    interrupted: Arc<Notify>,
}

impl Caller {
    /// A caller that waits for each answer for as long as `socket_timeout`.
    pub fn new(socket_timeout: Option<Duration>) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        Ok(Self {
            runtime: Some(runtime.map_err(|why| Error::io("cannot open a connection", why))?),
            patience: socket_timeout.unwrap_or(Duration::MAX),
            interrupted: Arc::default(),
        })
    }

    /// Waits for a login, unless the run is stopped or `connect_timeout` passes.
    pub fn connect<T>(
        &self,
        session: &Session,
        connect_timeout: Option<Duration>,
        login: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.block_on(async {
            let (mut login, start) = (pin!(login), Instant::now());
            loop {
                if let Ok(outcome) = timeout(PULSE, &mut login).await {
                    return outcome;
                }
                session.check()?;
                if connect_timeout.is_some_and(|limit| start.elapsed() > limit) {
                    return Err(Error::temporary("no answer within `connect_timeout`"));
                }
            }
        })
    }

    /// Waits for `request`. After an error it is half done, so the connection must be given up.
    pub fn call<T>(&self, request: impl Future<Output = T>) -> Result<T> {
        self.block_on(async {
            let (request, stop) = (pin!(request), pin!(self.interrupted.notified()));
            match timeout(self.patience, select(request, stop)).await {
                Ok(Either::Left((answer, _))) => Ok(answer),
                Ok(_) => Err(Error::new(ErrorKind::Interrupted, "the statement was stopped")),
                Err(_) => {
                    Err(Error::temporary("the server did not answer within `socket_timeout`"))
                }
            }
        })
    }

    /// Gives a little time to an errand on which nothing depends.
    pub fn try_briefly(&self, errand: impl Future) {
        let _ = self.block_on(async { timeout(COURTESY, errand).await });
    }

    /// What ends the [`call`](Self::call) in progress, from any thread.
    pub fn interrupter(&self) -> Interrupt {
        let interrupted = self.interrupted.clone();
        Box::new(move || interrupted.notify_waiters())
    }

    fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("the runtime lasts as long as its caller").block_on(work)
    }
}

/// Dropping the runtime would wait for a name look-up that was given up.
impl Drop for Caller {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
