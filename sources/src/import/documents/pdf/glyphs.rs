//! The letters that a page draws, in the order in which it draws them.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};

use super::strings::decode;

/// Glyphs are measured in thousandths of their font's size.
const EM: f64 = 1000.0;

pub struct Letter {
    /// Several characters for a ligature, and none if the font does not say what it is.
    pub text: String,
    pub start: Point,
    pub end: Point,
    /// The way in which its line runs, of length 1.
    pub direction: Vec2,
    pub size: f64,
}

#[derive(Default)]
pub struct Drawing {
    pub letters: Vec<Letter>,
    pub has_image: bool,
    /// Where the letters of the latest run begin.
    last_run: usize,
    /// For each open span: its first letter, and the text that it says its letters stand for.
    spans: Vec<(usize, Option<String>)>,
}

impl Drawing {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (mut drawing, settings) = (Self::default(), InterpreterSettings::default());
        let anywhere = Rect::new(-1e5, -1e5, 1e5, 1e5);
        let mut context = Context::new(Affine::IDENTITY, anywhere, cache, page.xref(), settings);
        interpret_page(page, &mut context, &mut drawing);
        drawing
    }
}

impl Letter {
    fn new(glyph: &Glyph, transform: Affine, mode: WritingMode) -> Self {
        let (width, guess) = match glyph {
            Glyph::Outline(glyph) => (glyph.advance_width(), None),
            // The bitmap fonts of older TeX name no characters, but keep to ASCII.
            Glyph::Type3(glyph) => (
                glyph.advance_width(),
                char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic),
            ),
        };
        let text = match glyph.as_unicode() {
            Some(BfString::Char(c)) => c.into(),
            Some(BfString::String(text)) => text,
            None => guess.into_iter().collect(),
        };
        let (way, advance) = match mode {
            WritingMode::Horizontal => (Vec2::new(1.0, 0.0), width.map_or(EM / 2.0, f64::from)),
            WritingMode::Vertical => (Vec2::new(0.0, -1.0), EM),
        };
        let start = transform * Point::ZERO;
        let placed = |offset: Vec2| transform * offset.to_point() - start;
        Self {
            text,
            start,
            end: start + placed(way * advance),
            direction: placed(way).normalize(),
            size: placed(Vec2::new(0.0, EM)).length(),
        }
    }

    fn lies_on(&self, other: &Self) -> bool {
        self.text == other.text && self.start.distance(other.start) < self.size / 20.0
    }
}

impl Device<'_> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        let letters = run.glyphs().iter();
        let letters = letters.map(|glyph| {
            Letter::new(glyph, props.transform * glyph.transform(), run.writing_mode())
        });
        let (letters, last) = (letters.collect::<Vec<_>>(), &self.letters[self.last_run..]);
        // Outlined and mock bold text is drawn twice.
        if letters.len() != last.len() || !letters.iter().zip(last).all(|(a, b)| a.lies_on(b)) {
            self.last_run = self.letters.len();
            self.letters.extend(letters);
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|it| it.get::<object::String>(b"ActualText"));
        self.spans.push((self.letters.len(), text.map(|text| decode(text.as_bytes()))));
    }

    fn end_marked_content(&mut self) {
        if let Some((first, Some(text))) = self.spans.pop()
            && let [first, rest @ ..] = &mut self.letters[first..]
        {
            first.text = text;
            rest.iter_mut().for_each(|letter| letter.text.clear());
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_image = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}
    fn pop_clip(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
