//! Where the user's own settings and token are kept, outside every project.

use std::path::PathBuf;

pub fn config_folder() -> Option<PathBuf> {
    // A relative folder would lie in whichever project is open.
    let chosen = std::env::var_os("UTF_CONFIG_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    chosen.or_else(|| Some(dirs::config_dir()?.join("utf")))
}
