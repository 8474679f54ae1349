//! Work in a checkout that no query of the store would find. A hook asks for it with a small file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::{Place, create_private_folder, private_file};

use super::Shift;
use crate::home::Home;
use crate::place;
use crate::state::file_name;

/// The name of their folder in `state/`.
pub(super) struct Errands(pub &'static str);

impl Errands {
    pub fn has(&self, home: &Home, place: &Place) -> bool {
        self.file(home, place).exists()
    }

    pub fn has_any(&self, home: &Home) -> bool {
        self.folder(home).read_dir().is_ok_and(|mut all| all.next().is_some())
    }

    /// If this fails, a later hook asks again.
    pub fn add(&self, home: &Home, place: &Place) {
        let Some(top) = place.checkout.to_str() else { return };
        let write = || private_file().open(self.file(home, place))?.write_all(top.as_bytes());
        let _ =
            write().or_else(|_| create_private_folder(&self.folder(home)).and_then(|()| write()));
    }

    pub fn run_each(
        &self,
        home: &Home,
        shift: &Shift,
        run: impl Fn(&Place) -> Result<()>,
    ) -> Result<()> {
        let files = self.folder(home).read_dir().into_iter().flatten().flatten();
        for file in files.take_while(|_| shift.has_time()) {
            // Removed first, so that a change made meanwhile is asked for again.
            let top = fs::read_to_string(file.path()).unwrap_or_default();
            fs::remove_file(file.path())?;
            let place = place::of(Path::new(&top));
            if place.checkout == Path::new(&top) && place.checkout.is_dir() {
                run(&place)?;
            }
        }
        Ok(())
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.folder().join("state").join(self.0)
    }

    fn file(&self, home: &Home, place: &Place) -> PathBuf {
        self.folder(home).join(file_name(&place.checkout.to_string_lossy()))
    }
}
