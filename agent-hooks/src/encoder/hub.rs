//! Fetches files from the Hugging Face hub, or from the mirror in `HF_ENDPOINT`.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use crosslore_memory::{create_private_folder, private_file};
use indicatif::ProgressBar;
use ureq::Body;
use ureq::http::{Response, Uri};

use super::checksums;
use super::choice::DEFAULT;
use crate::web::{self, header};

/// The default encoder is the one that was measured, whatever a hub now has under its name.
const DEFAULT_COMMIT: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
const DEFAULT_CHECKSUMS: [(&str, &str); 2] = [
    ("model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ("vocab.txt", "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"),
];

const MAX_FILE_BYTES: u64 = 8 << 30;
const MAX_REDIRECTS: usize = 10;
/// How often in a row a transfer may break off without getting any further.
const MAX_STALLS: u32 = 3;
const MAX_SILENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(250);
const AGAIN: &str = "run the command again to go on from there";

pub struct Repository<'a> {
    endpoint: String,
    name: &'a str,
    revision: &'static str,
}

/// A file, from `start` on.
struct Offer {
    response: Response<Body>,
    start: u64,
    checksum: Option<String>,
}

impl<'a> Repository<'a> {
    /// Makes sure that the hub has the encoder, by asking for its file `probe`.
    pub fn find(name: &'a str, probe: &str) -> Result<Self> {
        let endpoint = env::var("HF_ENDPOINT").unwrap_or_default();
        let endpoint = match endpoint.trim().trim_end_matches('/') {
            "" => "https://huggingface.co",
            endpoint => endpoint,
        };
        ensure!(origin(endpoint).is_some(), "HF_ENDPOINT must start with https:// or http://");
        // A mirror may hold only the main branch.
        for revision in (name == DEFAULT).then_some(DEFAULT_COMMIT).into_iter().chain(["main"]) {
            let repository = Self { endpoint: endpoint.into(), name, revision };
            if repository.ask(probe, 0)?.is_some() {
                return Ok(repository);
            }
        }
        bail!("{} has no such model, or it has no {probe}; check the name", host(endpoint))
    }

    /// Completes `path`, and gives its checksum; or `None` if the encoder has no such file.
    pub fn fetch(&self, file: &str, path: &Path, bar: &ProgressBar) -> Result<Option<String>> {
        let length = || fs::metadata(path).map_or(0, |file| file.len());
        let (mut furthest, mut stalls) = (length(), 0);
        // The last byte is asked for again, since a range must not be empty.
        let mut start = length().saturating_sub(1);
        loop {
            let Some(offer) = self.ask(file, start)? else { return Ok(None) };
            let (is_resumed, wanted) = (offer.start > 0, offer.checksum.clone());
            if let Err(error) = receive(offer, path, bar)? {
                stalls = if length() > furthest { 0 } else { stalls + 1 };
                ensure!(stalls < MAX_STALLS, "{file} broke off ({error}); {AGAIN}");
                thread::sleep(PAUSE * stalls);
                (furthest, start) = (furthest.max(length()), length().saturating_sub(1));
                continue;
            }
            let found = checksums::of_file(path)?;
            if wanted.is_none_or(|wanted| wanted == found) {
                return Ok(Some(found));
            }
            fs::remove_file(path)?;
            // The fault may lie in the part that was here already.
            stalls += 1;
            ensure!(
                is_resumed && stalls < MAX_STALLS,
                "{file} from {} fails its checksum, and was deleted; try again, or name another hub in HF_ENDPOINT",
                host(&self.endpoint)
            );
            start = 0;
        }
    }

    /// Follows redirects by hand, because it is the redirect that carries the checksum.
    fn ask(&self, file: &str, start: u64) -> Result<Option<Offer>> {
        let mut url = format!("{}/{}/resolve/{}/{file}", self.endpoint, self.name, self.revision);
        let pinned = DEFAULT_CHECKSUMS.iter().find(|pin| self.name == DEFAULT && pin.0 == file);
        let mut checksum = pinned.map(|pin| pin.1.to_owned());
        for _ in 0..MAX_REDIRECTS {
            let response = get(&url, start)?;
            let (status, headers) = (response.status(), response.headers());
            // A storage server's own tag can look like a checksum, but it names no commit.
            let own_tag = header(headers, "x-repo-commit").and(header(headers, "etag"));
            checksum = checksum.or(header(headers, "x-linked-etag").or(own_tag).and_then(sha256));
            let is_rest = header(headers, "content-range")
                .is_some_and(|range| range.starts_with(&format!("bytes {start}-")));
            match (status.as_u16(), header(headers, "location")) {
                (200, _) => return Ok(Some(Offer { response, start: 0, checksum })),
                // Without a checksum, nothing would show that the two parts belong together.
                (206, _) if is_rest && checksum.is_some() => {
                    return Ok(Some(Offer { response, start, checksum }));
                }
                (206 | 416, _) if start > 0 => {
                    drop(response);
                    return self.ask(file, 0);
                }
                (300..=399, Some(location)) => url = redirect(&url, location)?,
                (404, _) => return Ok(None),
                (401 | 403, _) => bail!(
                    "{} answered {status}; check the name, or download a private model yourself and name its folder",
                    host(&url)
                ),
                _ => bail!("{} answered {status}; try again later", host(&url)),
            }
        }
        bail!("{} redirects without end; check HF_ENDPOINT", host(&url))
    }
}

fn get(url: &str, start: u64) -> Result<Response<Body>> {
    let mut request =
        web::client(url).timeout_per_read(Some(MAX_SILENCE)).build().new_agent().get(url);
    if start > 0 {
        request = request.header("range", format!("bytes={start}-"));
    }
    request.call().map_err(|error| {
        let fix = match error.to_string().contains("certificate") {
            true => web::TRUST_FIX,
            false => "check the network and HTTPS_PROXY, or name a mirror in HF_ENDPOINT",
        };
        anyhow!("could not reach {}: {error}; {fix}", host(url))
    })
}

/// The inner error is the connection's, and so worth another try.
fn receive(offer: Offer, path: &Path, bar: &ProgressBar) -> Result<io::Result<()>> {
    let unwritable = || format!("could not write {}", path.display());
    let open = || {
        path.parent().map(create_private_folder).transpose()?;
        let mut file = private_file().truncate(false).open(path)?;
        file.set_len(offer.start)?;
        file.seek(SeekFrom::End(0)).map(|_| file)
    };
    let mut file = open().with_context(unwritable)?;
    let body = offer.response.into_body();
    let size = offer.start.saturating_add(body.content_length().unwrap_or(0));
    bar.set_length(size);
    bar.set_position(offer.start);
    bar.reset_eta();
    let (mut body, mut buffer) = (body.into_reader(), vec![0; 1 << 16]);
    while size.max(bar.position()) <= MAX_FILE_BYTES {
        match body.read(&mut buffer) {
            Ok(0) => return file.sync_all().map(Ok).with_context(unwritable),
            Ok(count) => {
                file.write_all(&buffer[..count]).with_context(unwritable)?;
                bar.inc(count as u64);
            }
            Err(error) => return Ok(Err(error)),
        }
    }
    bail!("a file of over {} GiB is too large; choose a smaller model", MAX_FILE_BYTES >> 30)
}

fn redirect(from: &str, location: &str) -> Result<String> {
    let to = match location.starts_with('/') {
        true => origin(from).unwrap_or_default() + location,
        false => location.into(),
    };
    let is_safe = origin(&to).is_some() && (to.starts_with("https:") || from.starts_with("http:"));
    ensure!(is_safe, "{} redirects to an address that is not https; check HF_ENDPOINT", host(from));
    Ok(to)
}

fn origin(url: &str) -> Option<String> {
    let url: Uri = url.parse().ok()?;
    let scheme = url.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    Some(format!("{scheme}://{}", url.authority()?))
}

/// An address may hold a password or a signature, so only this much of it is shown.
fn host(url: &str) -> String {
    url.parse::<Uri>().unwrap_or_default().host().unwrap_or_default().into()
}

/// A large file's tag is its SHA-256. A small file's is a git hash, which is shorter.
fn sha256(tag: &str) -> Option<String> {
    let tag = tag.trim_start_matches("W/").trim_matches('"');
    (tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| tag.to_lowercase())
}
