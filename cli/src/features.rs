//! The plugin crates of this build, which the build script finds in the manifest.

use bulk_core::{Registry, Result};

/// A Cargo feature that adds a plugin crate.
struct Feature {
    name: &'static str,
    enabled: bool,
    plugins: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/features.rs"));

/// The name of each feature, on or off.
pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    FEATURES.iter().map(|feature| feature.name)
}

/// Every linked plugin, and the feature to enable for each built-in one that is missing.
pub fn registry() -> Result<Registry> {
    let left_out: Vec<_> = FEATURES
        .iter()
        .filter(|feature| !feature.enabled)
        .flat_map(|feature| feature.plugins.iter().map(|plugin| (*plugin, feature.name)))
        .collect();
    Ok(Registry::new()?.left_out(&left_out))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use bulk_core::{exec::DEFAULT_EXECUTOR, registry::Descriptor};

    use super::*;

    #[test]
    fn the_manifest_names_exactly_the_plugins_that_the_features_register() {
        let enabled = FEATURES.iter().filter(|feature| feature.enabled);
        let declared: BTreeSet<_> = enabled.flat_map(|feature| feature.plugins).copied().collect();
        // The local executor is part of core, and so of every build.
        let optional = Descriptor::linked().filter(|plugin| plugin.name != DEFAULT_EXECUTOR);
        assert_eq!(declared, optional.flat_map(Descriptor::names).collect());
    }
}
