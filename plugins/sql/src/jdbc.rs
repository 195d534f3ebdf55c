//! `type: jdbc`, which is whichever database its `url` names.

use std::{ops::Deref, sync::Arc};

use bulk_core::{
    PluginTask, Registry, Result, bulk_plugin,
    config::{Fields, Ignored, Node, OptionInfo, Options, PluginTask, Secret, Spanned},
    plugin::{InputPlugin, OutputPlugin},
    registry::{Build, Claim, OfKind},
};

/// Reads from the database that `url` names, and takes that database's options.
#[bulk_plugin(input, name = "jdbc")]
pub struct JdbcInput {
    #[task(flatten)]
    sql: ByUrl<dyn InputPlugin>,
}

/// Writes to the database that `url` names, and takes that database's options.
#[bulk_plugin(output, name = "jdbc")]
pub struct JdbcOutput {
    #[task(flatten)]
    sql: ByUrl<dyn OutputPlugin>,
}

crate::implement!(JdbcInput, JdbcOutput);

#[derive(PluginTask)]
struct JdbcOptions {
    /// The database, such as `jdbc:postgresql://HOST/DATABASE` or `jdbc:sqlite:FILE`.
    url: Spanned<Secret>,
    /// Has no effect.
    driver_class: Ignored,
    /// Has no effect.
    driver_path: Ignored,
    /// Has no effect.
    max_table_name_length: Ignored,
}

impl JdbcOptions {
    fn builder<P: OfKind + ?Sized>(&self) -> Result<Build<P>> {
        let scheme = self.url.expose().strip_prefix("jdbc:").and_then(|url| url.split_once(':'));
        let (scheme, _) = scheme.ok_or_else(|| self.url.error("expected `jdbc:DATABASE:...`"))?;
        let registry = Registry::new()?;
        let databases = registry.of_kind(P::KIND).filter(|plugin| !plugin.schemes.is_empty());
        let databases = databases.filter_map(|it| Some((it, P::select(it.constructor)?)));
        let found = databases.clone().find(|(plugin, _)| plugin.claims(Claim::Scheme(scheme)));
        found.map(|(_, build)| build).ok_or_else(|| {
            let names: Vec<_> = databases.map(|(plugin, _)| plugin.name).collect();
            self.url.error(format_args!(
                "bulk loads no JDBC drivers, and this build has none of its own for {scheme:?}; it \
                 has {}",
                names.join(", ")
            ))
        })
    }
}

#[derive(PluginTask)]
struct OtherOptions {
    /// Any option of that database's own plugin.
    #[task(rename = "*")]
    _any: Option<Node>,
}

/// The plugin that claims the scheme of `url`, built from the same mapping.
struct ByUrl<P: ?Sized>(Arc<P>);

impl<P: OfKind + ?Sized> PluginTask for ByUrl<P> {
    const OPTIONS: &'static [OptionInfo] = JdbcOptions::OPTIONS;
    const FLATTENED: &'static [Options] = &[OtherOptions::options];

    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        match JdbcOptions::take(fields)?.builder::<P>() {
            Ok(build) => build(fields).map(Self),
            Err(error) => fields.check(Err(error)).and(None),
        }
    }
}

impl<P: ?Sized> Deref for ByUrl<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.0
    }
}
