//! Cuts a long text into pieces that can stand alone.

/// Where a piece may end, best first.
const ENDS: [&str; 6] = ["\n\n", ".\n", ". ", "。", "\n", " "];

/// Trimmed, not empty, and of `max_bytes` at most, which is at least 4.
pub(crate) fn pieces(text: &str, max_bytes: usize) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let most = (1..=rest.len().min(max_bytes)).rfind(|&at| rest.is_char_boundary(at))?;
        // An end near the start would leave a scrap, such as a heading without its text.
        let after =
            |end: &str| Some(rest[..most].rfind(end)? + end.len()).filter(|&at| 3 * at > most);
        let end = ENDS.into_iter().find_map(after).filter(|_| most < rest.len());
        let (piece, left) = rest.split_at(end.unwrap_or(most));
        rest = left.trim_start();
        Some(piece.trim_end())
    })
}
