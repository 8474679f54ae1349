//! Turns what a PDF calls text into what people type into a search.

use unicode_normalization::UnicodeNormalization;

/// PDFDocEncoding from 0x80 on. After these it is Latin-1.
const SIGNS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
/// TeX draws an accent by itself, before its letter.
const ACCENTS: [(char, char); 8] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30a}'),
    ('ˇ', '\u{30c}'),
    ('¸', '\u{327}'),
];

/// A string outside a page's text, such as the title.
pub fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, mark)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode_without_bom_handling(&bytes[mark..]).0.into();
    }
    let sign = |byte: u8| SIGNS.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| sign(byte).unwrap_or(byte.into())).collect()
}

/// The mark that joins a letter as `accent` does when it is drawn over it.
pub fn combining(accent: &str) -> Option<char> {
    ACCENTS.iter().find(|(alone, _)| accent.chars().eq([*alone])).map(|&(_, mark)| mark)
}

/// Ligatures, Arabic letter shapes and the radicals that fonts give for Han characters become the
/// usual characters.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            // It shows only at the end of a line.
            '\u{ad}' if !text[at + c.len_utf8()..].trim_start().is_empty() => {}
            '\u{2e80}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => {
                plain.extend([c].into_iter().nfkc());
            }
            '\u{e000}'..='\u{f8ff}' | '\u{fffd}' => {}
            _ if c.is_whitespace() => plain.push(' '),
            _ if c.is_control() => {}
            _ => plain.push(c),
        }
    }
    plain.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

pub fn is_right_to_left(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}')
}

/// Chinese and Japanese put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}')
}
