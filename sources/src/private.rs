//! Files that hold accounts or credentials. They are known by name, and never opened.

use std::path::Path;

const NAMES: &[&str] = &[
    ".claude.json",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pypirc",
    "auth-profiles.json",
    "auth.json",
    "google_accounts.json",
    "login_history.json",
    "oauth_creds.json",
    "openclaw.json",
    "user.json",
    "user_settings.json",
    "users.json",
];
const OPENINGS: &[&str] =
    &[".env", "id_ecdsa", "id_ed25519", "id_rsa", "light_metadata", "openclaw-agent.sqlite"];
const ENDINGS: &[&str] =
    &[".env", ".key", ".kdbx", ".p12", ".pem", ".pfx", "credentials", "credentials.json"];
const FOLDERS: &[&str] = &[".aws", ".gnupg", ".ssh"];

pub fn is_private(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    NAMES.contains(&&*name)
        || OPENINGS.iter().any(|opening| name.starts_with(opening))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}
