//! Makes an input and an output of a dialect.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use bulk_core::{
    config::{Fields, OptionInfo, Options, PluginTask},
    plugin::{InputPlugin, OutputPlugin},
};

use crate::{
    database::Database,
    dialect::Dialect,
    input::{InputOptions, Source},
    output::{Destination, OutputOptions},
};

/// The input of the dialect `D`. Its options are those of `D` and those that all databases share.
pub struct SqlInput<D>(Source, PhantomData<D>);

impl<D: Dialect + PluginTask> PluginTask for SqlInput<D> {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[D::options, InputOptions::options];

    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        let (dialect, options) = (D::take(fields), InputOptions::take(fields));
        let database = Database::new(Arc::new(dialect?), fields.digest(&D::options()));
        Some(Self(Source::new(database, options?), PhantomData))
    }
}

impl<D> Deref for SqlInput<D> {
    type Target = dyn InputPlugin;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The output of the dialect `D`. Its options are those of `D` and those that all databases share.
pub struct SqlOutput<D>(Destination, PhantomData<D>);

impl<D: Dialect + PluginTask> PluginTask for SqlOutput<D> {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[D::options, OutputOptions::options];

    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        let (dialect, options) = (D::take(fields), OutputOptions::take(fields));
        let database = Database::new(Arc::new(dialect?), fields.digest(&D::options()));
        Some(Self(Destination::new(database, options?), PhantomData))
    }
}

impl<D> Deref for SqlOutput<D> {
    type Target = dyn OutputPlugin;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Implements the plugin traits for an input and an output, by their fields called `sql`.
#[macro_export]
macro_rules! implement {
    ($input:ty, $output:ty) => {
        const _: () = {
            use $crate::bulk_core::{Result, Schema, Session, plugin::*, tables::Selection};

            impl InputPlugin for $input {
                $crate::implement! { @forward
                    plan(session: &Session, request: &InputRequest<'_>) -> Result<InputPlan>;
                    outline(plan: &InputPlan) -> Result<Outline>;
                    open(session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>>;
                    next_diff(plan: &InputPlan, receipts: &[&Receipt]) -> Result<Diff>;
                    commit(session: &Session, plan: &InputPlan) -> Result<()>;
                    cleanup(session: &Session, plan: &InputPlan) -> Result<()>;
                    local_files(session: &Session) -> Result<Vec<String>>;
                    tables() -> Option<(&Selection, &dyn TableSource)>;
                }
            }

            impl Target for $output {
                $crate::implement! { @forward
                    needs() -> Needs;
                    file() -> Option<String>;
                    table() -> Option<&dyn TableTarget>;
                    plan(session: &Session, request: &OutputRequest<'_>) -> Result<Data>;
                    outline(session: &Session, request: &OutputRequest<'_>, plan: &Data)
                        -> Result<Outline>;
                    begin(session: &Session, plan: &Data) -> Result<Lease>;
                    holds(session: &Session, plan: &Data, report: &OutputReport) -> Result<bool>;
                    publish(session: &Session, plan: &Data, reports: &[&OutputReport])
                        -> Result<(), Unpublished>;
                    cleanup(session: &Session, plan: &Data) -> Result<()>;
                    sweep(session: &Session) -> Result<()>;
                }
            }

            impl OutputPlugin for $output {
                $crate::implement! { @forward
                    open(session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>>;
                }
            }
        };
    };
    (@forward $($method:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $method(&self, $($argument: $ty),*) -> $result {
            self.sql.$method($($argument),*)
        })*
    };
}
