//! The words that tell talk about a secret from the secret. All match in any letter case.

/// Literals and types.
#[rustfmt::skip]
pub(super) const KEYWORDS: &[&str] = &[
    "true", "false", "null", "nil", "none", "undefined", "yes", "off", "str", "string", "text",
    "varchar", "bytes", "int", "integer", "number", "bool", "boolean", "any", "unknown", "object",
    "optional", "required", "await", "new", "self", "this", "include", "omit", "same-origin",
    "inherit", "const", "mut", "get", "post", "put", "patch", "delete",
];

/// What documentation writes where a secret would go.
#[rustfmt::skip]
pub(super) const STAND_INS: &[&str] = &[
    "password", "passwd", "pass", "pwd", "passphrase", "token", "key", "apikey", "x-oauth-basic",
    "redacted", "hidden", "masked", "filtered", "todo", "tbd", "n/a",
];

/// Words that make a placeholder of the name that holds them.
#[rustfmt::skip]
pub(super) const PLACEHOLDERS: &[&str] = &[
    "your", "here", "placeholder", "example", "dummy", "fake", "sample", "redacted", "replace",
    "insert",
];

/// Words that make a variable, a type or a setting of the name that holds them.
#[rustfmt::skip]
pub(super) const CODE: &[&str] = &[
    "password", "passwords", "passwd", "pass", "pwd", "pw", "passphrase", "secret", "secrets",
    "token", "tokens", "key", "keys", "api", "auth", "credential", "credentials", "creds", "env",
    "environ", "config", "cfg", "settings", "options", "opts", "args", "params", "props", "req",
    "request", "body", "form", "data", "input", "value", "values", "field", "string", "str", "hash",
    "hashed", "user", "self", "this", "var", "vars", "ref", "type", "error", "id", "name",
];

/// Technical terms that mix letters and digits as a password would.
#[rustfmt::skip]
pub(super) const TERMS: &[&str] = &[
    "argon2", "argon2i", "argon2d", "argon2id", "pbkdf2", "md5", "sha1", "sha2", "sha3", "sha256",
    "sha384", "sha512", "sha-1", "sha-256", "sha-512", "base32", "base58", "base64", "base64url",
    "utf8", "utf-8", "utf16", "aes128", "aes256", "aes-128", "aes-256", "hs256", "rs256", "es256",
    "ed25519", "x509", "pkcs12", "oauth2", "auth0", "2fa", "1password", "lastpass", "keepass",
    "keepassxc", "github", "gitlab", "postgresql", "mysql", "mongodb", "macos", "k8s", "ec2",
    "i18n", "e2e", "ipv4", "ipv6", "int32", "int64", "uint8", "u32", "u64", "i32", "i64", "uuid4",
    "uuidv4", "uuidv7", "caching_sha2_password", "u8", "u16", "usize",
];

/// Words that join a sentence together, and so are not part of a passphrase.
#[rustfmt::skip]
pub(super) const GRAMMAR: &[&str] = &[
    "a", "an", "the", "in", "on", "at", "of", "for", "to", "by", "with", "from", "as", "and", "or",
    "but", "not", "no", "nor", "is", "are", "was", "be", "it", "its", "that", "this", "what",
    "which", "where", "when", "if", "so", "too", "very", "than", "then", "there", "here", "my",
    "our", "your", "their", "i", "we", "you", "they", "same", "only", "also", "just", "still",
    "now", "never", "always", "once", "again", "all", "both", "either", "each", "per", "via",
];

/// What a password is said to be, apart from words with a telling ending.
#[rustfmt::skip]
pub(super) const PREDICATES: &[&str] = &[
    "wrong", "right", "correct", "incorrect", "valid", "invalid", "empty", "blank", "weak",
    "strong", "long", "short", "longer", "shorter", "good", "bad", "fine", "okay", "safe", "unsafe",
    "secure", "insecure", "secret", "private", "public", "plain", "plaintext", "cleartext",
    "random", "unique", "simple", "easy", "hard", "complex", "old", "stale", "fresh", "dead",
    "gone", "lost", "set", "unset", "reset", "sent", "kept", "read", "shown", "given", "known",
    "taken", "written", "chosen", "forgotten", "stolen", "broken", "hidden", "held", "built",
    "left", "done", "made", "put", "present", "absent", "different", "important", "constant",
    "current", "default", "temporary", "mandatory", "necessary", "ready", "enough", "below",
    "above", "elsewhere", "somewhere", "nowhere", "everywhere", "inside", "there", "up", "out",
    "down", "over", "bcrypt", "scrypt", "vault", "keychain", "bitwarden", "numeric", "alphanumeric",
    "lowercase", "uppercase", "ascii", "static", "dynamic", "automatic", "shared", "mine", "yours",
    "ours", "whatever", "something", "anything", "nothing", "unknown", "field", "prompt", "input",
    "policy", "hash", "login", "auth", "manager", "mismatch", "change", "check", "rules", "minimum",
    "maximum", "min", "max", "null", "expiry", "strength", "length", "error", "failure", "denied",
    "admin-only", "redundant", "obsolete", "falsch", "richtig", "leer", "abgelaufen",
    "erforderlich", "korrekt", "ungültig", "incorrecta", "correcta", "obligatoria", "requerida",
    "inválida", "vacía", "segura", "obligatoire", "requis", "vide", "invalide", "incorreta",
    "correta", "obrigatória", "errata", "flag", "option", "argument", "arg", "parameter", "param",
    "switch", "instead", "flags", "options", "arguments", "one", "two", "three",
];

/// Endings of participles and adjectives.
#[rustfmt::skip]
pub(super) const ENDINGS: &[&str] = &[
    "ed", "ing", "ly", "able", "ible", "ive", "al", "ous", "less", "ful",
];

/// Words before `key` that make it a credential.
#[rustfmt::skip]
pub(super) const SECRET_KEYS: &[&str] = &[
    "api", "access", "secret", "private", "signing", "encryption", "master", "license", "licence",
    "account", "shared", "auth", "app", "admin", "client", "subscription", "service", "role",
    "deploy", "consumer", "hmac", "jwt", "session", "webhook",
];

/// Words before a label that make it name something public.
#[rustfmt::skip]
pub(super) const PUBLIC: &[&str] = &[
    "cache", "primary", "foreign", "public", "pub", "publishable", "idempotency", "partition",
    "sort", "row", "object", "bucket", "s3", "host", "ssh", "gpg", "pgp", "dedupe", "dedup",
    "lookup", "routing", "storage", "redis", "map", "hash", "translation", "issue", "project",
    "page", "next", "continuation", "pagination", "cancellation", "design", "max", "eos", "bos",
    "pad", "site", "progress", "color", "colour", "theme", "recv",
];

/// Words before `pass` that make it short for password.
#[rustfmt::skip]
pub(super) const ACCOUNTS: &[&str] = &[
    "db", "database", "admin", "root", "user", "smtp", "mail", "email", "ftp", "ssh", "sudo",
    "mysql", "pg", "postgres", "redis", "mongo", "ldap", "proxy", "wifi", "vpn", "store", "auth",
    "login",
];

/// Words after a label that make it name something about the secret.
#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[&str] = &[
    "id", "ids", "name", "names", "file", "path", "dir", "url", "uri", "endpoint", "hash", "digest",
    "fingerprint", "length", "len", "size", "count", "limit", "type", "header", "field", "ref",
    "arn", "version", "prefix", "ttl", "expiry", "expires", "at", "policy", "regex", "pattern",
    "env", "var", "address",
];

/// Words before `pass` that make it a round of work.
#[rustfmt::skip]
pub(super) const ROUNDS: &[&str] = &[
    "first", "second", "third", "last", "next", "one", "single", "final", "each", "every", "tests",
    "checks", "render", "compiler",
];
