//! Tells documents from other files: by content what they are, and by name whether a text that
//! nobody asked for is prose or code.

use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;

use crate::import::Entry;

const PROSE: &[&str] = &[
    "adoc", "asciidoc", "markdown", "md", "mdown", "mdx", "mermaid", "mkd", "mmd", "org", "puml",
    "qmd", "rmd", "rst", "tex", "text", "txt",
];
/// A file that has one of these names and is text is a damaged one, or a web page saved in its place.
const NEVER_PROSE: &[&str] =
    &["db", "gz", "jpeg", "jpg", "json", "jsonl", "ndjson", "pam", "png", "sqlite", "zip"];
const UNSUPPORTED: &[&str] = &[
    "doc",
    "docx",
    "drawio",
    "epub",
    "excalidraw",
    "htm",
    "html",
    "ipynb",
    "mhtml",
    "numbers",
    "odp",
    "ods",
    "odt",
    "pages",
    "ppt",
    "pptx",
    "rtf",
    "vsdx",
    "xls",
    "xlsx",
];
/// Names that, with `.txt` or nothing after them, are a build's or a lawyer's.
const NO_PROSE: &[&str] = &[
    "build",
    "cmakecache",
    "cmakelists",
    "codeowners",
    "constraints",
    "containerfile",
    "copying",
    "dockerfile",
    "gemfile",
    "gnumakefile",
    "jenkinsfile",
    "justfile",
    "licence",
    "license",
    "makefile",
    "notice",
    "procfile",
    "rakefile",
    "robots",
    "vagrantfile",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Pdf,
    Svg,
    /// An image that tesseract can open.
    Raster,
    OtherImage,
}

impl Kind {
    pub fn of(entry: &Entry) -> Option<Self> {
        let mut start = Vec::new();
        entry.with_bytes(|bytes| Ok(bytes.take(1024).read_to_end(&mut start)?)).ok()?;
        let has = |at: usize, marks: &[&[u8]]| {
            marks.iter().any(|mark| start.get(at..).is_some_and(|rest| rest.starts_with(mark)))
        };
        let extension = extension(entry.path());
        // Given what is no image, tesseract reads it as a list of files and addresses to open.
        let is_raster = start.len() > 16
            && (has(0, &[b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*"])
                || has(0, &[b"GIF87a", b"GIF89a"])
                || has(0, &[b"RIFF"]) && has(8, &[b"WEBP"])
                || has(0, &[b"BM"]) && has(6, &[b"\0\0\0\0"]));
        let head = entry.head().trim_start();
        Some(match () {
            () if is_raster => Self::Raster,
            () if has(4, &[b"ftypavif", b"ftypheic", b"ftypheix", b"ftypmif1"]) => Self::OtherImage,
            () if head.starts_with("%PDF-") || extension == "pdf" && is_binary(head) => Self::Pdf,
            () if is_binary(head) => return None,
            () if is_svg(head) => Self::Svg,
            () if is_json(head) || is_page(head) || NEVER_PROSE.contains(&&*extension) => {
                return None;
            }
            () if extension == "pdf" && head.contains("%PDF-") => Self::Pdf,
            () if unsupported(entry.path()).is_some() => return None,
            () => Self::Text,
        })
    }

    pub fn is_image(self) -> bool {
        matches!(self, Self::Svg | Self::Raster | Self::OtherImage)
    }
}

/// Whether a file in a folder, which [`Kind::of`] knows, is there to be read by people. `path` is
/// where it lies, or where a link to it leads.
pub fn is_meant_as_document(entry: &Entry, path: &Path) -> bool {
    let (name, extension) = (entry.name(), extension(path));
    let stem = name.strip_suffix(".txt").unwrap_or(&name);
    let is_listed = NO_PROSE.contains(&stem.split('-').next().unwrap_or(stem))
        && (extension.is_empty() || !stem.contains('-'))
        || stem.starts_with("requirements")
            && !entry.head().contains(". ")
            && entry.head().contains('=');
    match Kind::of(entry) {
        Some(Kind::Text) if extension.is_empty() => !is_listed && is_prose(entry.head()),
        Some(Kind::Text) => !is_listed && PROSE.contains(&&*extension),
        kind => kind.is_some(),
    }
}

/// The extension of a document that has no reader.
pub fn unsupported(path: &Path) -> Option<&'static str> {
    let extension = extension(path);
    UNSUPPORTED.iter().copied().find(|known| *known == extension)
}

/// In lower case. `notes.2026` and `Mr. Lee's notes` have none.
fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if extension.starts_with(char::is_alphabetic) && !extension.contains(' ') {
        extension
    } else {
        String::new()
    }
}

fn is_binary(head: &str) -> bool {
    let is_odd = |byte: &u8| *byte < b' ' && !b"\t\n\x0c\r\x1b".contains(byte);
    head.bytes().filter(is_odd).count() > 1 + head.len() / 100
}

/// Also JSON Lines, and what is cut off or damaged further on.
fn is_json(head: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(head).into_iter::<IgnoredAny>();
    let opening: String = head.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    opening.starts_with("{\"")
        || opening == "[{\""
        || head.starts_with(['[', '{']) && values.find_map(Result::err).is_none_or(|it| it.is_eof())
}

/// HTML or XML, as against Markdown that opens with a tag.
fn is_page(head: &str) -> bool {
    let opening = head.chars().take(10).collect::<String>().to_lowercase();
    ["<?xml", "<!doctype", "<html"].iter().any(|tag| opening.starts_with(tag))
}

fn is_svg(head: &str) -> bool {
    let is_element = |tag: &&str| tag.starts_with(char::is_alphabetic);
    let root = head.split('<').skip(1).find(is_element).filter(|_| head.starts_with('<'));
    let name = root.and_then(|tag| tag.split(|c: char| c == '>' || c.is_whitespace()).next());
    // Markdown may open with a drawing.
    let after = head.rsplit_once("</svg>").map_or("", |(_, after)| after.trim_start());
    matches!(name, Some("svg" | "svg:svg")) && (after.is_empty() || after.starts_with('<'))
}

fn is_prose(head: &str) -> bool {
    let signs =
        head.matches(['{', '}', ';', '=', '$', '\\']).count() - head.matches("==").count() * 2;
    let has_words = head.split_whitespace().nth(2).is_some() || !head.is_ascii();
    !head.starts_with("#!") && has_words && signs * 40 < head.len()
}
