//! Seeded ChatGPT exports of any size.

use serde_json::{Map, Value, json};

use super::Dice;

const COMMON: &str = "the a of to and in is that it for with as on can this you by are from or \
                      how when which each queue index server request table cache value file";
const SYLLABLES: &str = "ba ko ri tu mel san vo li dre pa nu shi gor fen ta qui zel om har bis";

/// A conversation in which the person and the model take turns saying `texts`.
pub fn conversation(id: &str, began: u64, texts: &[impl AsRef<str>]) -> Value {
    let (mut mapping, mut parent) = (Map::new(), "client-created-root".to_owned());
    mapping.insert(parent.clone(), json!({"id": parent, "message": null, "parent": null}));
    for (place, text) in texts.iter().enumerate() {
        let node = format!("{id}-{place}");
        let message = json!({
            "id": node, "author": {"role": (["user", "assistant"][place % 2]), "name": null},
            "create_time": began as f64 + place as f64 + 0.5, "recipient": "all", "metadata": {},
            "content": {"content_type": "text", "parts": [text.as_ref()]},
            "status": "finished_successfully", "weight": 1.0,
        });
        mapping.insert(node.clone(), json!({"id": node, "message": message, "parent": parent}));
        parent = node;
    }
    json!({
        "id": id, "title": format!("Chat {id}"), "create_time": began, "current_node": parent,
        "mapping": mapping,
    })
}

/// Endless. One conversation in ten states a rule, from which a candidate is drawn.
pub fn conversations(seed: u64) -> impl Iterator<Item = Value> {
    let writer = Writer {
        dice: Dice::new(seed),
        common: COMMON.split(' ').collect(),
        syllables: SYLLABLES.split(' ').collect(),
    };
    (0..).map(move |number| {
        let mut texts = Vec::new();
        for _ in 0..=writer.dice.below(8) {
            texts.push(format!("{} How does {} work?", writer.prose(2), writer.name()));
            texts.push(writer.prose(40));
        }
        if number % 10 == 0 {
            texts[0] =
                format!("We always use {} for the {} service.", writer.name(), writer.name());
        }
        conversation(&format!("{seed}-{number}"), 1_700_000_000 + 600 * number, &texts)
    })
}

struct Writer {
    dice: Dice,
    common: Vec<&'static str>,
    syllables: Vec<&'static str>,
}

impl Writer {
    fn name(&self) -> String {
        let length = 2 + self.dice.below(3);
        let places: Vec<_> = (0..length).map(|_| self.dice.below(self.syllables.len())).collect();
        places.into_iter().map(|place| self.syllables[place]).collect()
    }

    /// Up to `most` sentences, with common and rare words.
    fn prose(&self, most: usize) -> String {
        let mut text = String::new();
        for _ in 0..=self.dice.below(most) {
            text.push_str(" The");
            for _ in 0..6 + self.dice.below(10) {
                let place = self.dice.below(self.common.len() * 3 / 2);
                let word = self.common.get(place).map(|word| word.to_string());
                text.extend([" ", &word.unwrap_or_else(|| self.name())]);
            }
            text.push('.');
        }
        text
    }
}
