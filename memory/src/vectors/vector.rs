//! A stored vector, and its sketch.

/// A direction, in a signed byte for each dimension.
pub(crate) struct Vector(pub Vec<u8>);

impl Vector {
    /// The direction from `centre` to `point`.
    pub fn new(point: &[f32], centre: &[f32]) -> Self {
        let offsets = || point.iter().zip(centre).map(|(point, centre)| point - centre);
        let scale = 127.0 / offsets().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs()));
        Self(offsets().map(|offset| (offset * scale).round() as i8 as u8).collect())
    }

    /// The cosine between the two.
    pub fn similarity(&self, other: &Self) -> f32 {
        let dot = |a: &Self, b: &Self| {
            let products =
                a.0.iter().zip(&b.0).map(|(&a, &b)| i32::from(a as i8) * i32::from(b as i8));
            products.sum::<i32>() as f32
        };
        dot(self, other) / (dot(self, self) * dot(other, other)).sqrt().max(1.0)
    }

    /// One bit for each dimension, its sign, padded to whole 64-bit words.
    pub fn sketch(&self) -> Vec<u8> {
        let signs = |bytes: &[u8]| bytes.iter().fold(0, |bits, byte| bits << 1 | byte >> 7);
        let mut sketch: Vec<u8> = self.0.chunks(8).map(signs).collect();
        sketch.resize(sketch.len().next_multiple_of(8), 0);
        sketch
    }
}

/// In how many bits two sketches differ.
pub(super) fn distance(a: &[u8], b: &[u8]) -> u32 {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    words.map(|(a, b)| (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).count_ones()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine_as_seen_from_the_centre() {
        let vector = |point: [f32; 3]| Vector::new(&point, &[1.0; 3]);
        let (east, north_east) = (vector([2.0, 1.0, 1.0]), vector([1.5, 1.5, 1.0]));
        assert!((east.similarity(&north_east) - 0.5_f32.sqrt()).abs() < 0.01);
        assert_eq!(east.similarity(&vector([1.0; 3])), 0.0);
        assert_eq!(distance(&east.sketch(), &vector([0.0, 0.0, 2.0]).sketch()), 2);
    }
}
