//! All that one agent loads in one workspace.

mod cascade;
mod devin;
mod loaded;
mod loader;
mod workspace;

use camino::Utf8Path;

pub use self::loaded::{Config, Loaded, Problem};
use self::loader::Loader;
use self::workspace::Workspace;
use crate::locations::{Locations, Product};
use crate::model::Environment;

impl Config {
    /// Reads the system's, the user's and the workspace's files. `workspace` is absolute.
    ///
    /// Rules are also sought up to the git root, and in up to 100,000 folders below the workspace
    /// that are neither hidden nor ignored by git.
    pub fn load(
        locations: &Locations,
        product: Product,
        workspace: &Utf8Path,
        environment: &Environment,
    ) -> Self {
        let mut loader = Loader::new(product.into(), environment);
        let workspace = Workspace::discover(workspace, &mut loader.config.problems);
        match product {
            Product::Cascade(edition) => cascade::load(&mut loader, locations, edition, &workspace),
            Product::Devin => devin::load(&mut loader, locations, &workspace),
        }
        loader.policy(&locations.policies);
        loader.config
    }
}
