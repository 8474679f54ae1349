//! The classes that a token can belong to. The word lists name them in their headings.

use std::ops::{BitOr, BitOrAssign};

/// A set of classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class(u128);

impl Class {
    pub const NONE: Self = Self(0);

    /// Whether the two sets share a class.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The number of each class in the set.
    pub fn members(self) -> impl Iterator<Item = u32> {
        let sets = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        sets.take_while(|&bits| bits != 0).map(u128::trailing_zeros)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Class {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Class {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.with(other);
    }
}

macro_rules! classes {
    ($($name:ident)+ $(; $($union:ident = $($part:ident)|+;)+)?) => {
        #[allow(clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum Bit { $($name),+ }
        $(pub const $name: Class = Class(1 << Bit::$name as u32);)+
        $($(pub const $union: Class = Class::NONE$(.with($part))+;)+)?
        pub(super) const NAMES: &[(&str, Class)] = &[$((stringify!($name), $name)),+];
    };
}

classes! {
    // Explained in grammar.txt.
    DETERMINER UNIVERSAL PREPOSITION MEANS TO POINTER ANAPHOR THERE WE I YOU ME OURS
    BE AUXILIARY CAN MUST SHOULD WILL WOULD NEGATION DONT ADVERB
    WH RELATIVE CONDITION IF REASON SINCE AND OR BUT SO THEN CONTRAST FOREIGN
    // Explained in verbs.txt.
    VERB THIRD PAST ING NOUN PLURAL ARRANGE USE DECIDE LIKING WANT TASK REPAIR SAY
    // Explained in cues.txt.
    FILLER REQUEST REMEMBER ASIDE HEADING MEMO STANDING GLOBAL
    ALWAYS HABIT NORM CHANGED ENDED RETRACT PASSING HEDGE TROUBLE TRAP OPINION
    // Explained in subjects.txt.
    PROCESS BRANCHING CRAFT MACHINE MANNER SCREEN VAGUE TOOL PROGRAM SUBCOMMAND EXTENSION FOLDER
    // "Remember to": a step not to be missed, which may or may not come round again.
    REMIND
    // Given by the tokenizer, from a token's form.
    CODE COMMAND FLAG PATH URL NUMBER NAME QUOTED BRACKETED SCRUBBED COMMA COLON BREAK STOP QUERY;

    PERSON = WE | I | YOU;
    MODAL = CAN | MUST | SHOULD | WILL | WOULD;
    HELPER = BE | AUXILIARY | MODAL;
    CONJUNCTION = AND | OR | BUT | SO | THEN | REASON | SINCE;
    PUNCTUATION = COMMA | COLON | BREAK | STOP | QUERY;
    LITERAL = CODE | COMMAND | FLAG | PATH | URL | NUMBER | NAME;
    GRAMMAR = DETERMINER | PREPOSITION | POINTER | ANAPHOR | THERE | PERSON | ME | HELPER | NEGATION | ADVERB | WH
        | RELATIVE | CONDITION | CONJUNCTION;
}
