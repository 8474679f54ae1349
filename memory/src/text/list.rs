//! Constant lists of words, which cost nothing at start.

/// Words with spaces between them.
#[derive(Clone, Copy)]
pub(crate) struct List(pub &'static str);

impl List {
    pub fn has(self, word: &str) -> bool {
        self.0.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
    }

    pub fn has_part_of(self, name: &str) -> bool {
        parts(name).iter().any(|part| self.has(part))
    }

    /// For names that are run together, such as `PYTHONPATH`.
    pub fn has_end_of(self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0.split(' ').any(|listed| listed.len() > 3 && name.ends_with(listed))
    }
}

/// The words of `--skipLibCheck`, `lint:fix` or `NODE_ENV`, in lower case.
fn parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}
