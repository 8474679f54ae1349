//! An encoder's folder on this machine, and the engine that runs it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use crosslore_encoder::{Bert, Encoder};
#[cfg(feature = "fastembed")]
use crosslore_encoder::{OnnxModel, OnnxRuntime};

use super::{Absent, Choice, checksums};
use crate::config::Config;
use crate::home::Home;

const CHOOSE_ANOTHER: &str = "choose another with `crosslore config set encoder NAME`";

pub struct Local {
    pub choice: Choice,
    pub folder: PathBuf,
    engine: Engine,
}

enum Engine {
    BuiltIn,
    #[cfg(feature = "fastembed")]
    Fastembed(OnnxModel),
}

impl Local {
    pub fn find(home: &Home, choice: Choice) -> Result<Self, Absent> {
        let downloaded = |name: &str| home.folder().join("models").join(name.replace('/', "--"));
        let (folder, engine) = match &choice {
            Choice::Off => return Err(Absent::off()),
            Choice::Hub(name) => (downloaded(name), Engine::BuiltIn),
            Choice::Folder(folder) => (folder.clone(), Engine::BuiltIn),
            #[cfg(feature = "fastembed")]
            Choice::Fastembed(name) => match OnnxModel::find(name) {
                Ok(onnx) => (downloaded(&format!("fastembed+{name}")), Engine::Fastembed(onnx)),
                Err(error) => return Err(Absent::unusable(&choice, &error, CHOOSE_ANOTHER)),
            },
            #[cfg(not(feature = "fastembed"))]
            Choice::Fastembed(_) => {
                let error = anyhow!("this crosslore was built without fastembed");
                let fix = format!("install it with `--features fastembed`, or {CHOOSE_ANOTHER}");
                return Err(Absent::unusable(&choice, &error, &fix));
            }
        };
        Ok(Self { choice, folder, engine })
    }

    /// Its name on the hub, unless it is the user's own.
    pub fn repository(&self) -> Option<&str> {
        match (&self.choice, &self.engine) {
            (Choice::Hub(name), _) => Some(name),
            #[cfg(feature = "fastembed")]
            (_, Engine::Fastembed(onnx)) => Some(&onnx.repository),
            _ => None,
        }
    }

    /// Those that it may have. The first and the last, its weights, it must.
    pub fn files(&self) -> Vec<&str> {
        match &self.engine {
            Engine::BuiltIn => Bert::FILES.into(),
            #[cfg(feature = "fastembed")]
            Engine::Fastembed(onnx) => onnx.files(),
        }
    }

    /// Refuses an encoder that cannot be run, from all of its files but the weights.
    pub fn check_support(&self, folder: &Path) -> Result<()> {
        match &self.engine {
            Engine::BuiltIn => Bert::check_support(folder),
            #[cfg(feature = "fastembed")]
            Engine::Fastembed(onnx) => onnx.check_support(folder),
        }
    }

    #[cfg_attr(not(feature = "fastembed"), expect(unused_variables))]
    pub fn open(&self, config: &Config) -> Result<Box<dyn Encoder>, Absent> {
        match &self.engine {
            Engine::BuiltIn => Ok(Box::new(self.load(Bert::open)?)),
            #[cfg(feature = "fastembed")]
            Engine::Fastembed(onnx) => {
                self.id()?;
                let library = config.file(&crate::config::ENCODER_RUNTIME);
                let fix = "install ONNX Runtime 1.24 or later, and name its library with \
                           `crosslore config set encoder_runtime PATH`";
                let runtime = OnnxRuntime::load(library.as_deref())
                    .map_err(|error| Absent::unusable(&self.choice, &error, fix))?;
                Ok(Box::new(self.load(|folder| onnx.open(folder, runtime))?))
            }
        }
    }

    pub fn load<T>(&self, open: impl FnOnce(&Path) -> Result<T>) -> Result<T, Absent> {
        self.id()?;
        open(&self.folder).map_err(|error| self.broken(&error))
    }

    pub fn id(&self) -> Result<String, Absent> {
        self.checked_id(checksums::check)
    }

    pub fn verify(&self) -> Result<(), Absent> {
        self.checked_id(checksums::verify).map(drop)
    }

    fn checked_id(&self, check: fn(&Path, &str) -> Result<()>) -> Result<String, Absent> {
        let is_ours = self.repository().is_some();
        let id = match &self.engine {
            Engine::BuiltIn => Bert::id_of(&self.folder),
            #[cfg(feature = "fastembed")]
            Engine::Fastembed(onnx) => onnx.id_of(&self.folder),
        };
        match id {
            Some(id) if is_ours => {
                check(&self.folder, &id).map(|()| id).map_err(|it| self.broken(&it))
            }
            Some(id) => Ok(id),
            None if self.folder.is_dir() => {
                Err(self.broken(&anyhow!("it has no {}", self.files().pop().unwrap_or_default())))
            }
            None if is_ours => Err(Absent::not_downloaded(&self.choice)),
            None => Err(self.broken(&anyhow!("there is no such folder"))),
        }
    }

    pub fn broken(&self, error: &anyhow::Error) -> Absent {
        match self.repository() {
            Some(_) => Absent::damaged(&self.choice, error),
            None => Absent::unusable(&self.choice, error, &format!("mend it, or {CHOOSE_ANOTHER}")),
        }
    }
}
