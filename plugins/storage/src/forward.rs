//! Plugins that hold only options, and leave the work to something that they make of them.

use std::sync::OnceLock;

use bulk_core::{
    Result,
    config::{Fields, OptionInfo, Options, PluginTask},
};

/// What a plugin makes from its options on first use, and keeps for the run. As a field it is
/// `#[task(flatten)]`, and has no options.
pub struct Made<T>(OnceLock<Result<T>>);

impl<T> Made<T> {
    /// The value, which only the first call has to `make`.
    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        self.0.get_or_init(make).as_ref().map_err(Clone::clone)
    }
}

impl<T> PluginTask for Made<T> {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[];

    fn take(_: &mut Fields<'_>) -> Option<Self> {
        Some(Self(OnceLock::new()))
    }
}

/// Implements [`Target`](bulk_core::plugin::Target) for a plugin whose method `target` gives the
/// one that does the work. The plugin's `check` should call that method too.
#[macro_export]
macro_rules! forward_target {
    ($plugin:ty) => {
        const _: () = {
            use bulk_core::{
                Result, Session,
                plugin::{
                    Data, Lease, Needs, Outline, OutputReport, OutputRequest, Target, Unpublished,
                },
            };

            impl Target for $plugin {
                fn needs(&self) -> Needs {
                    self.target().map(|target| target.needs()).unwrap_or_default()
                }

                fn writes(&self, path: &std::path::Path) -> bool {
                    self.target().is_ok_and(|target| target.writes(path))
                }

                fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
                    self.target()?.plan(session, request)
                }

                fn outline(
                    &self,
                    session: &Session,
                    request: &OutputRequest<'_>,
                    plan: &Data,
                ) -> Result<Outline> {
                    self.target()?.outline(session, request, plan)
                }

                fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
                    self.target()?.begin(session, plan)
                }

                fn holds(&self, session: &Session, plan: &Data, it: &OutputReport) -> Result<bool> {
                    self.target()?.holds(session, plan, it)
                }

                fn publish(
                    &self,
                    session: &Session,
                    plan: &Data,
                    reports: &[&OutputReport],
                ) -> Result<(), Unpublished> {
                    self.target().map_err(Unpublished::Unknown)?.publish(session, plan, reports)
                }

                fn discard(
                    &self,
                    session: &Session,
                    plan: &Data,
                    reports: &[&OutputReport],
                ) -> Result<()> {
                    self.target()?.discard(session, plan, reports)
                }

                fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
                    self.target()?.cleanup(session, plan)
                }

                fn sweep(&self, session: &Session) -> Result<()> {
                    self.target()?.sweep(session)
                }
            }
        };
    };
}
