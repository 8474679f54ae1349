//! The files that an edit tool is about to change, from the input that a hook is given.

use std::path::PathBuf;

use serde_json::Value;

use crate::text::patched_files;

const PATH_FIELDS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];
const PATCH_FIELDS: [&str; 4] = ["command", "patchText", "patch", "input"];

/// As the tool names them, so perhaps relative to the agent's folder.
pub fn edited_by(input: &Value) -> Vec<PathBuf> {
    if let Some(path) = PATH_FIELDS.iter().find_map(|field| input[field].as_str()) {
        return vec![path.into()];
    }
    let patch =
        input.as_str().or_else(|| PATCH_FIELDS.iter().find_map(|field| input[field].as_str()));
    patched_files(patch.unwrap_or_default())
}
