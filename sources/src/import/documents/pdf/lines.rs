//! Gathers letters into lines, and lines into paragraphs. Writers draw text in the order in which it
//! is read, column after column, so nothing is sorted. Distances are in sizes of the font.

use hayro_interpret::kurbo::{Point, Vec2};

use super::glyphs::Letter;
use super::strings::{combining, is_right_to_left, is_unspaced, plain};

/// More than kerning, and less than the tightest space.
const SPACE: f64 = 0.14;
/// More than a superscript is raised.
const NEW_LINE: f64 = 0.6;
/// Between lines, as a multiple of the page's usual step.
const NEW_PARAGRAPH: f64 = 1.25;
const MAX_STEP: f64 = 2.5;

pub struct Line {
    pub text: String,
    pub size: f64,
    pub width: f64,
    start: Point,
    direction: Vec2,
}

pub fn paragraphs(letters: &[Letter]) -> Vec<Vec<Line>> {
    let is_level = |a: &Letter, b: &Letter| {
        a.direction.dot(b.direction) > 0.9
            && a.direction.cross(b.start - a.end).abs() < NEW_LINE * a.size.max(b.size)
    };
    let lines: Vec<_> = letters.chunk_by(is_level).filter_map(Line::of).collect();
    let steps = lines.windows(2).map(|pair| pair[0].step_to(&pair[1]));
    let mut steps: Vec<_> = steps.filter(|step| (0.9..MAX_STEP).contains(step)).collect();
    steps.sort_by(f64::total_cmp);
    let widest_step = NEW_PARAGRAPH * steps.get(steps.len() / 4).unwrap_or(&1.0);

    let mut paragraphs: Vec<Vec<Line>> = Vec::new();
    for line in lines {
        match paragraphs.last_mut() {
            Some(lines) if lines[lines.len() - 1].runs_into(&line, widest_step) => lines.push(line),
            _ => paragraphs.push(vec![line]),
        }
    }
    paragraphs
}

impl Line {
    fn of(letters: &[Letter]) -> Option<Self> {
        let (direction, mut letters) = (letters.first()?.direction, Vec::from_iter(letters));
        let is_mixed = letters.iter().any(|letter| letter.text.contains(is_right_to_left));
        if is_mixed {
            let place = |letter: &Letter| direction.dot(letter.start.to_vec2());
            letters.sort_by(|a, b| place(a).total_cmp(&place(b)));
        }
        let (first, last) = (letters.first()?, letters.last()?);
        let mut parts = vec![first.text.clone()];
        for (a, b) in letters.iter().zip(&letters[1..]) {
            let gap = a.direction.dot(b.start - a.end) / a.size.max(b.size);
            let is_han = a.text.ends_with(is_unspaced) && b.text.starts_with(is_unspaced);
            if let Some(mark) = combining(&a.text).filter(|_| gap < -SPACE) {
                parts.pop();
                parts.push(format!("{}{mark}", b.text.replace('ı', "i")));
                continue;
            }
            if gap > if is_han { 1.0 } else { SPACE } || gap < -2.0 {
                parts.push(" ".into());
            }
            parts.push(b.text.clone());
        }
        let width = direction.dot(last.end - first.start).abs();
        if is_mixed {
            put_in_reading_order(&mut parts);
        }
        let mut sizes: Vec<_> = letters.iter().map(|letter| letter.size).collect();
        let size = *sizes.select_nth_unstable_by(letters.len() / 2, f64::total_cmp).1;
        let (text, start) = (plain(&parts.concat()), first.start);
        (!text.is_empty()).then_some(Self { text, size, width, start, direction })
    }

    fn step_to(&self, next: &Self) -> f64 {
        (next.start - self.start).cross(self.direction) / self.size
    }

    fn runs_into(&self, next: &Self, widest_step: f64) -> bool {
        let is_alike = (0.87..1.15).contains(&(self.size / next.size));
        let is_inside_word = |c: char| is_unspaced(c) && c.is_alphabetic();
        let is_mid_sentence = next.text.starts_with(char::is_lowercase)
            || self.text.ends_with(is_inside_word) && next.text.starts_with(is_unspaced);
        // A step back up is one to the next column.
        let step = self.step_to(next);
        is_alike && ((0.0..=widest_step).contains(&step) || is_mid_sentence && step < MAX_STEP)
    }
}

/// `parts` are in their order from the left, and Hebrew and Arabic are read from the right.
fn put_in_reading_order(parts: &mut [String]) {
    let is_leftward: fn(&String) -> bool = |part| part.contains(is_right_to_left);
    let is_rightward: fn(&String) -> bool =
        |part| part.contains(char::is_alphanumeric) && !part.contains(is_right_to_left);
    let count = |is_counted: fn(&String) -> bool| parts.iter().filter(|it| is_counted(it)).count();
    let (main, other) = if count(is_leftward) > count(is_rightward) {
        parts.reverse();
        (is_leftward, is_rightward)
    } else {
        (is_rightward, is_leftward)
    };
    for run in parts.split_mut(main) {
        if let (Some(first), Some(last)) = (run.iter().position(other), run.iter().rposition(other))
        {
            run[first..=last].reverse();
        }
    }
}
